# Every setting is scored by cross-validation on the training rows, and only the winner meets the
# test rows. No C rescues the linear kernel. In the heat map the good RBF cells form a slanting
# band, since a larger C makes up for a smaller gamma.
task: classify
description: How are a kernel, C and gamma chosen fairly?
data:
  source: xor
  params: {size: 200, seed: 0}
positive: 1
split: {test_size: 0.3, seed: 0, stratify: false}  # 140 training rows, 60 test rows
preprocess: {scale: standard}
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:
  - name: svm
    grid:  # of equal scores, the first wins
      - kernel: [linear]
        C: [1e-4, 0.001, 0.01, 0.1, 1, 10, 100, 1000]
      - kernel: [rbf]
        C: [1e-4, 0.001, 0.01, 0.1, 1, 10, 100, 1000]
        gamma: [1e-4, 0.001, 0.01, 0.1, 1, 10, 100, 1000]
plots: [grid, regions, roc-folds]
require:
  - search.best.params.kernel = rbf
  - search.best.params.C = 1000
  - search.best.params.gamma = 0.1
  - search.best.accuracy = 0.971 +- 0.001
  - test.errors = 2
  - search.best.auc = 0.990 +- 0.005
