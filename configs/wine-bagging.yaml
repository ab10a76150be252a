# One unlimited tree fits every training row, accidents included. So does a bag of 501, each grown
# on its own bootstrap sample, but their accidents differ and partly average out. On 71 rows the
# cross-validated accuracies are tied within noise, so compare the test errors and the ROC curves,
# where the single tree has only one corner.
task: classify
description: Does averaging many trees cure overfitting?
data:
  source: wine
  classes: [2, 3]
  features: [alcohol, hue]
positive: 3
split: {test_size: 0.4, seed: 1, stratify: false}  # 71 training rows, 48 test rows
preprocess: {scale: standard}
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:  # a range is what different seeds give
  - name: tree
    params: {criterion: entropy}
    require:
      - train.errors = 0
      - test.errors = 7..8
      - test.auc = 0.83..0.86
      - cv.accuracy = 0.88..0.91
  - name: bagging
    params: {n_estimators: 501}
    base: tree  # the one above
    require: [train.errors = 0, test.errors = 4..5, test.auc = 0.93..0.95]
plots: [scores, regions, roc, learning-curve]
