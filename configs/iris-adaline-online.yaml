# After five epochs the model keeps its weights and goes on learning from a growing batch of rows.
# The first fifty rows are all setosa, so watch the cost when the first versicolor arrives, and
# compare the border before and after.
task: classify
description: Can a fitted model go on learning as rows arrive?
seed: 1  # of the order of the rows
data:
  source: iris
  rows: 1..100  # setosa (-1) and versicolor (+1)
  features: [sepal_length, petal_length]
positive: versicolor
cv: {folds: 0}  # fit and score all the rows
preprocess: {scale: standard}
models:
  - name: adaline-sgd
    label: before
    params: {learning_rate: 0.01, max_iter: 5, tol: 0}
    require:
      - history[-1] = 0.0392 +- 0.0001
  - name: adaline-sgd
    label: after  # the same five epochs, then a shuffled pass over the first m rows, m = 5..99
    params: {learning_rate: 0.01, max_iter: 5, tol: 0, online: [5, 99]}
    require:
      - history[-1] = 0.0252 +- 0.0001  # other seeds give 0.0248 to 0.0252
      - fitted.weights = [-0.0106, -0.1616, 1.0850] +- 0.0001  # bias first
plots: [cost, regions]
