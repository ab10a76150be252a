# Accuracy counts two errors, but they are not alike: one is a false alarm and the other a missed
# cancer. Precision is the share of alarms that are real, and recall the share of cancers that are
# caught. Work out both from the matrix.
task: classify
description: Which kinds of mistake does a classifier make?
data: {source: cancer, target: diagnosis}
positive: malignant
split: {test_size: 0.2, seed: 0, stratify: false}  # 455 training rows, 114 test rows
preprocess: {scale: standard}
models:
  - name: svm  # the winner of cancer-svm-grid
    params: {kernel: rbf, C: 10, gamma: 0.01}
plots: [confusion]
require:  # a row for each true class, benign first
  - confusion[0] = [66, 1]
  - confusion[1] = [1, 46]
  - test.precision = 0.979 +- 0.001
  - test.recall = 0.979 +- 0.001
  - test.f1 = 0.979 +- 0.001
