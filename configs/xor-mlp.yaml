# Four hidden units bend the border, and all four rows come out right where a single perceptron
# fails. The start is random: try other seeds, and see the regions change while the answers do not.
task: classify
description: Can a hidden layer learn XOR?
data:
  target: XOR
  classes: [-1, 1]  # false and true
  table:
    - [a, b, XOR]
    - [0, 0, -1]
    - [0, 1, 1]
    - [1, 0, 1]
    - [1, 1, -1]
positive: 1
preprocess: {scale: none}
cv: {folds: 0}  # fit and score all the rows
models:
  - name: mlp
    params:
      hidden_layer_sizes: [4]
      activation: tanh
      init_range: 1  # weights and biases start uniform on -1..1
      loss: squared_error  # half the sum of squared residuals,
      average_loss: false  # not averaged,
      alpha: 0  # and with no penalty
      solver: gd  # batch back-propagation
      learning_rate: 0.1
      max_iter: 2000
      tol: 0
repeats: 3  # the requirements are on the median of these seeds
plots: [cost, regions]
require:
  - train.errors = 0
  - history[-1] = 0.0007..0.0014
