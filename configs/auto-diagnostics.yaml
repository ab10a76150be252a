# The most powerful car, in row 116, has the most leverage: nearly six times the mean of 2/392. Still,
# no Cook's distance is near 1, so no single car decides the line.
task: regress
description: Does any one car decide the line?
data: {source: ISLR::Auto, target: mpg, features: [horsepower]}
models: [{name: linear, params: {diagnostics: true}}]
split: {time: none}
cv: 0
require:
  - fitted.largest_leverage = 0.029753 +- 1e-6
  - fitted.largest_leverage_training_row = 116
  - fitted.largest_studentised_residual = 3.50871 +- 1e-5
  - fitted.largest_cooks_distance = 0.100451 +- 1e-6
