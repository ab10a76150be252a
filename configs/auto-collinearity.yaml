# The other features explain 95% of the variance of displacement. That multiplies the variance of its
# coefficient by nearly 22, which is its VIF.
task: regress
description: Can the data tell an engine's size from its other measures?
data:
  source: ISLR::Auto
  target: mpg
  features: [cylinders, displacement, horsepower, weight, acceleration, year, origin]
models: [linear]
split: {time: none}
cv: 0
require:
  - fitted.vif.displacement = 21.83679 +- 1e-5
