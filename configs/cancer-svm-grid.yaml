# Much of the heat map is no better than calling every tumour benign, so the search matters. But
# several cells along the ridge, and the linear kernel too, are within noise of the winner. Judge
# it by the test rows, which played no part in the choice.
task: classify
description: Which SVM settings diagnose tumours best?
data: {source: cancer, target: diagnosis}
positive: malignant
split: {test_size: 0.2, seed: 0, stratify: false}  # 455 training rows, 114 test rows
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
plots: [grid, roc-folds]
require:
  - search.best.params.kernel = rbf
  - search.best.params.C = 10
  - search.best.params.gamma = 0.01
  - search.best.accuracy = 0.980 +- 0.001
  - search.cells["kernel=rbf C=100 gamma=0.001"].accuracy = 0.980 +- 0.001  # a tie
  - test.accuracy = 0.982 +- 0.001
  - search.cells["kernel=rbf C=10 gamma=0.0001"].accuracy = 0.945 +- 0.003
  - search.cells["kernel=rbf C=10 gamma=0.001"].accuracy = 0.969 +- 0.003
  - search.cells["kernel=rbf C=10 gamma=0.01"].accuracy = 0.980 +- 0.003
  - search.cells["kernel=rbf C=10 gamma=0.1"].accuracy = 0.947 +- 0.003
  - search.cells["kernel=rbf C=10 gamma=1"].accuracy = 0.642 +- 0.003
