# Dropping every row with a gap would leave one row of four. Instead each gap takes the mean of the
# values that its column does have. Compare the table before and after.
task: prepare
description: What can be done about missing values?
data:
  table:
    - [A, B, C, D]
    - [1, 2, 3, 4]
    - [5, 6, null, 8]
    - [10, 11, 12, null]
    - [null, 7, null, null]
preprocess: {impute: mean, gaps: fill, scale: none}  # by default, 0/1 columns also mark the gaps
require:
  - preview.imputed.train[1].C = 7.5
  - preview.imputed.train[2].D = 6
  - preview.imputed.train[3].A = 5.3333 +- 0.0001  # the median would be 5
