# A line through two rows has no training error, and misses the test rows wildly. As rows are added
# the training error rises and the test error falls. At twelve rows they are still closing in.
task: regress
description: How many rows does a straight line need?
data: {source: profit, target: profit}
split: {test_rows: 13..97}
cv: {shuffle: false}  # take the training rows in the file's order
metric: rmse
models: [linear]
plots: [learning-curve]
require:
  - learning_curve.sizes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
  - learning_curve.train[1] = 0 +- 1e-9
  - learning_curve.test[1] = 68.86754 +- 1e-5
  - learning_curve.train[-1] = 3.820885 +- 1e-6
  - learning_curve.test[-1] = 5.769916 +- 1e-6
