# Pearson's r says how closely points follow a line: from 0.8 in size it is called high, from 0.5
# moderate, from 0.3 low, and below that negligible. The slope is tiny only because x is in
# millions. See how much of it is owed to the one point at the top right.
task: regress
description: How strongly do two columns follow a straight line?
data:
  target: y
  table:
    - [x, y]
    - [3471994, 27.7]
    - [3522934, 27.8]
    - [3435623, 28.27]
    - [3368437, 27.58]
    - [3412836, 28.75]
    - [3590946, 34.3]
    - [3485158, 28.55]
    - [3181179, 26.74]
cv: {folds: 0}  # fit and score all the rows
models: [linear]
plots: [fit]
require:
  - fitted.pearson_r = 0.656109 +- 1e-6
  - fitted.strength = moderate
  - fitted.coefficients.x = 1.254341e-5 +- 1e-11
  - fitted.intercept = -14.358286 +- 1e-6
