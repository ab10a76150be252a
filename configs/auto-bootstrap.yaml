# The formula for a standard error assumes a straight line and errors of equal spread. The bootstrap
# refits on resampled rows instead, and here its errors are about a fifth larger.
task: regress
description: Do the formula's standard errors survive a bootstrap?
data: {source: ISLR::Auto, target: mpg, features: [horsepower]}
models: [{name: linear, params: {bootstrap: 5000}}]
split: {time: none}
cv: 0
require:
  - fitted.std_errors.horsepower = 0.006446 +- 1e-6
  - fitted.bootstrap_std_errors.horsepower = 0.0076 +- 0.0006
  - fitted.intercept_stats.std_error = 0.7175 +- 1e-4
  - fitted.intercept_stats.bootstrap_std_error = 0.87 +- 0.07
