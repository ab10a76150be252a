# One straight line is enough for AND, OR and NAND, and the perceptron finds each within six
# epochs. No line puts the two true corners of XOR on one side, so there the updates never end.
task: classify
description: Which logic gates can a single perceptron learn?
data:
  features: [a, b]
  classes: [-1, 1]  # false and true
  table:
    - [a, b, AND, OR, NAND, XOR]
    - [0, 0, -1, -1, 1, -1]
    - [0, 1, -1, 1, 1, 1]
    - [1, 0, -1, 1, 1, 1]
    - [1, 1, 1, 1, -1, -1]
positive: 1
preprocess: {scale: none}
cv: {folds: 0}  # fit and score all the rows
models:
  - name: perceptron  # from zero, with the rows in order; output +1 when the sum is >= 0
    params: {learning_rate: 0.5, max_iter: 10, tol: 0, shuffle: false, average: false}
plots: [regions, cost]
variants:  # one run for each gate; the weights are listed bias first
  and:
    data: {target: AND}
    require:
      - fitted.weights = [-3, 2, 1]
      - fitted.first_clean_epoch = 6
  or:
    data: {target: OR}
    require:
      - fitted.weights = [-1, 1, 1]
      - fitted.first_clean_epoch = 4
  nand:
    data: {target: NAND}
    require:
      - fitted.weights = [2, -2, -1]
      - fitted.first_clean_epoch = 6
  xor:
    data: {target: XOR}
    require:
      - history[2:] = [4, 4, 4, 4, 4, 4, 4, 4]  # updates in each epoch from the third
