# A comparison turns sales into two classes. Sales itself then leaves the features, or the tree would
# need one cut and learn nothing. The shelf's position is what it asks about first.
task: classify
description: What marks the shops that sell more than 8,000 seats?
data:
  source: ISLR::Carseats
  derive: [High=Sales > 8]
  target: High
models: [{name: tree, params: {max_depth: 3}}]
require:
  - baseline.train.errors = 164
  - train.errors = 83
  - fitted.root.feature = ShelveLoc=Good
