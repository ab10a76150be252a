# A straight line and a shallow tree both miss the tips of the moons, while the neighbours and the
# SVM follow the curves. The votes land in between: members that make the same mistakes outvote the
# one that is right.
task: classify
description: What happens when voters share their mistakes?
data:
  source: moons
  params: {size: 1000, noise: 0, seed: 123}
positive: 1
split: {test_size: 0.3, seed: 1, stratify: false}  # 700 training rows, 300 test rows
preprocess: {scale: standard}
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:
  - name: logistic
    params: {C: 0.001, multi_class: ovr, penalize_bias: true}
    require: [test.errors = 36 +- 2, cv.accuracy = 0.86 +- 0.01]
  - name: tree
    params: {criterion: entropy, max_depth: 3}
    require: [test.errors = 24 +- 2, cv.accuracy = 0.90 +- 0.01]
  - name: knn
    params: {n_neighbors: 3}
    require: [test.errors = 0 +- 2, cv.accuracy = 1 +- 0.01]
  - name: svm
    params: {kernel: rbf, C: 0.1, gamma: 10}
    require: [test.errors = 0 +- 2, cv.accuracy = 1 +- 0.01]
  - name: voting  # takes the majority's label, and ranks by the mean probability
    label: vote A
    members: [logistic, tree, knn]
    require: [test.errors = 18 +- 2, cv.accuracy = 0.92 +- 0.01]
  - name: voting
    label: vote B
    members: [logistic, tree, svm]
    require: [test.errors = 18 +- 2, cv.accuracy = 0.92 +- 0.01]
plots: [scores, regions, roc, learning-curve]
