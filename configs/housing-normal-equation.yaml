# Least squares has an exact solution, which needs no scaling, rate or steps. Its price is the one
# that gradient descent approaches. A bedroom has a negative coefficient once the area is fixed:
# look at its standard error before you believe it.
task: regress
description: Can the best fit be found without taking any steps?
data: {source: housing, target: price}
preprocess: {scale: none}
cv: {folds: 0}  # fit and score all the rows
models: [linear]
predict: [{area: 1650, bedrooms: 3}]
plots: [fit]
require:
  - fitted.intercept = 89597.9095 +- 0.0001
  - fitted.coefficients = [139.2107, -8738.0191] +- 0.0001
  - predict[0] = 293081.46 +- 0.01
  - train.r2 = 0.732945 +- 1e-6
