# The cost drops steeply in the first few steps and then creeps. The contours show why: the bowl is
# a long narrow valley, and the descent reaches its floor at once but follows it slowly. After 1500
# steps the line is still short of the exact optimum.
task: regress
description: How does gradient descent find the best straight line?
data: {source: profit, target: profit}  # population and profit, both in 10,000s
preprocess: {scale: none}
cv: {folds: 0}  # fit and score all the rows
models:
  - name: gradient-descent  # from zero, on J = sum of squared residuals / 2m
    params: {learning_rate: 0.01, max_iter: 1500, tol: 0}  # tol 0 takes every step
    require:
      - fitted.initial_cost = 32.072734 +- 1e-6
      - history[-1] = 4.483388 +- 1e-6
      - fitted.weights = [-3.630291, 1.166362] +- 1e-6  # bias first
      - predict = [0.451977, 4.534245] +- 1e-6
  - name: linear
    label: exact
    require:
      - fitted.intercept = -3.895781 +- 1e-6
      - fitted.coefficients.population = 1.193034 +- 1e-6
predict: [{population: 3.5}, {population: 7}]
plots: [fit, cost, cost-surface, cost-contours]
