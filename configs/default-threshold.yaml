# Only 333 of 10,000 customers default. Calling them from a probability of 0.2, in place of 0.5, finds
# 203 of them instead of 105, for 277 false alarms.
task: classify
description: What does a lower threshold buy, and what does it cost?
data: {source: ISLR::Default, target: default}
models: [{name: logistic, params: {penalty: none}}]
threshold: 0.2
cv: 0
require:
  - confusion[0] = [9390, 277]
  - confusion[1] = [130, 203]
