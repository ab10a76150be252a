# Fuel economy falls fast with the first horsepower and slowly with the last. A straight line in the
# logarithm of horsepower is such a curve, and is still fitted by least squares.
task: regress
description: Can a line follow a curve if its feature is transformed?
data:
  source: ISLR::Auto
  derive: [log_horsepower=log(horsepower)]
  target: mpg
  features: [log_horsepower]
split: {time: none}  # the cars are in order of their year
models: [linear]
require:
  - fitted.intercept = 108.6997 +- 0.0001
  - fitted.coefficients.log_horsepower = -18.58218 +- 0.00001
