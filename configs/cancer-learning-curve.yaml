# With 40 rows the model is perfect on what it has seen and clearly worse on what it has not. The
# gap narrows as rows are added. Beyond about 200 both curves are flat, so more rows of the same
# kind would add little.
task: classify
description: Would more training rows help?
data: {source: cancer, target: diagnosis}
positive: malignant
split: {test_size: 0.2, seed: 0, stratify: false}  # 455 training rows, 114 test rows
preprocess: {scale: standard}
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:
  - name: logistic
    params: {C: 1, multi_class: ovr, penalize_bias: true}
plots: [learning-curve]  # ten sizes, taking the first rows of each fold's training part
require:
  - learning_curve.sizes[0] = 40
  - learning_curve.train[0] = 1 +- 0.003
  - learning_curve.cv[0] = 0.943 +- 0.003
  - learning_curve.sizes[4] = 204
  - learning_curve.train[4] = 0.991 +- 0.003
  - learning_curve.cv[4] = 0.978 +- 0.003
  - learning_curve.sizes[9] = 409
  - learning_curve.train[9] = 0.989 +- 0.003
  - learning_curve.cv[9] = 0.978 +- 0.003
