# Pruning charges ccp_alpha for each leaf, and cuts off the branches that do not earn it. Nine leaves
# are left. To see the error against the charge, add --metric rmse --grid ccp_alpha=0,0.1,0.5,2,8.
task: regress
description: How few leaves does a tree need?
data:
  source: ISLR::Auto
  target: mpg
  features: [cylinders, displacement, horsepower, weight, acceleration, year, origin]
split: {test_size: 0.3, seed: 0, time: none}
models: [{name: tree, params: {ccp_alpha: 0.5}}]
require:
  - fitted.leaves = 9
  - test.rmse = 3.55817 +- 1e-5
