# Bagging and forests average deep trees grown independently. AdaBoost adds up trees of a single
# question, each fitted with more weight on the rows that the others got wrong. All three beat the
# lone tree on the test rows, by different borders.
task: classify
description: Can many weak stumps match a forest of deep trees?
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
  - name: forest
    params: {criterion: gini, n_estimators: 501}
    require: [test.errors = 4..5, test.auc = 0.94..0.96]
  # A stump with weighted error e gets a say of alpha = 0.1 ln((1 - e) / e), and the weights of its
  # wrong rows are multiplied by exp(alpha). Pitfall: an unlimited tree stops after one round.
  - name: adaboost
    params: {n_estimators: 501, learning_rate: 0.1}
    base: {name: tree, params: {criterion: entropy, max_depth: 1}}
    require:
      - fitted.errors[0:2] = [0.154930, 0.178462] +- 1e-6
      - fitted.alphas[0:2] = [0.169645, 0.152680] +- 1e-6
      - train.errors = 1
      - test.errors = 5
      - test.auc = 0.954 +- 0.005
plots: [scores, regions, roc, learning-curve]
