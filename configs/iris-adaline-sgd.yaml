# With an update after every row, most of the work is done in the first few epochs. The cost then
# hovers just above its minimum, since each row pulls the weights its own way. They end close to
# those of batch descent.
task: classify
description: What changes when the weights move after every row?
seed: 1  # of the order of the rows, which is shuffled again in each epoch
data:
  source: iris
  rows: 1..100  # setosa (-1) and versicolor (+1)
  features: [sepal_length, petal_length]
positive: versicolor
cv: {folds: 0}  # fit and score all the rows
preprocess: {scale: standard}
models:
  - name: adaline-sgd  # the cost is the epoch's mean of half the squared residual
    params: {learning_rate: 0.01, max_iter: 30, tol: 0}
plots: [cost, regions]
require:
  - history[0] = 0.2019 +- 0.0001
  - history[-1] = 0.0248 +- 0.0001  # other seeds give 0.0246 to 0.0249
  - fitted.weights = [0.0040, -0.1719, 1.1135] +- 0.0001  # bias first
  - train.errors = 0
