# Six in a hundred people buy this insurance. Among those whom the model gives a chance of a quarter
# or more, a third do. That is worth having, though it is less accurate than always saying no.
task: classify
description: Whom should a salesman visit?
data: {source: ISLR::Caravan, target: Purchase}
split: {test_rows: 1..1000}
models: [{name: logistic, params: {penalty: none}}]
threshold: 0.25
require:
  - confusion[0] = [919, 22]
  - confusion[1] = [48, 11]
