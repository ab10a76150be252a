# Training accuracy keeps rising with C, but the cross-validated accuracy peaks between 0.1 and 1.
# To the left the penalty is too strong and the model underfits. To the right the curves part, and
# it overfits.
task: classify
description: How much regularisation is right?
data: {source: cancer, target: diagnosis}
positive: malignant
split: {test_size: 0.2, seed: 0, stratify: false}  # 455 training rows, 114 test rows
preprocess: {scale: standard}
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:
  - name: logistic
    params: {multi_class: ovr, penalize_bias: true}
    grid: {C: [0.001, 0.01, 0.1, 1, 10, 100]}
plots: [validation-curve]
require:
  - search.cells["C=0.001"].accuracy = 0.952 +- 0.003
  - search.cells["C=0.01"].accuracy = 0.972 +- 0.003
  - search.cells["C=0.1"].accuracy = 0.978 +- 0.003
  - search.cells["C=1"].accuracy = 0.978 +- 0.003
  - search.cells["C=10"].accuracy = 0.967 +- 0.003
  - search.cells["C=100"].accuracy = 0.963 +- 0.003
  - search.cells["C=0.001"].train_accuracy = 0.957 +- 0.003
  - search.cells["C=100"].train_accuracy = 0.992 +- 0.003
