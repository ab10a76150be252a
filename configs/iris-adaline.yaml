# On the raw measurements a rate of 0.01 overshoots further at every step and the cost explodes,
# while 0.0001 is safe but slow. After standardising, the very rate that diverged settles within a
# few epochs. The first run is meant to fail.
task: classify
description: Why does gradient descent need scaled features?
data:
  source: iris
  rows: 1..100  # setosa (-1) and versicolor (+1)
  features: [sepal_length, petal_length]
positive: versicolor
cv: {folds: 0}  # fit and score all the rows
models:  # batch descent from zero on half the sum of squared residuals, logged before each update
  - name: adaline
    label: raw 0.01
    preprocess: {scale: none}
    params: {learning_rate: 0.01, max_iter: 30, tol: 0}
    require:
      - status = diverged
      - history[0] = 50
      - history[-1] = 5.682e92 +- 1e89
  - name: adaline
    label: raw 0.0001
    preprocess: {scale: none}
    params: {learning_rate: 0.0001, max_iter: 30, tol: 0}
    require:
      - history[0] = 50
      - history[-1] = 26.7222 +- 0.0001
      - train.errors = 0
  - name: adaline
    label: standardised 0.01
    preprocess: {scale: standard}
    params: {learning_rate: 0.01, max_iter: 30, tol: 0}
    require:
      - history[0] = 50
      - history[-1] = 2.43045 +- 1e-5
      - fitted.weights = [0, -0.17554, 1.11070] +- 1e-5  # bias first
      - train.errors = 0
plots: [cost, regions]
