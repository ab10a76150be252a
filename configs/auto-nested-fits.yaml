# A further term always fits the training rows better. The F test asks whether it gains more than a
# column of noise would. The square of horsepower does, by far. The cube does not.
task: regress
description: Does a curve fit better than a line by more than chance?
data: {source: ISLR::Auto, target: mpg, features: [horsepower]}
split: {time: none}
models: [{name: linear, sweep: {degree: [1, 2, 3]}}]
require:
  - models["linear degree=2"].f_test.f = 101.608 +- 0.001  # against degree 1
  - models["linear degree=3"].f_test.p_value = 0.367297 +- 1e-6  # against degree 2
