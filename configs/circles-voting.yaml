# The neighbours and the SVM each separate the rings perfectly. Put either in a vote with a useless
# straight line and a shallow tree, and it is outvoted wherever those two agree. A vote helps only
# when its members are all fairly good.
task: classify
description: Can a vote be worse than its best member?
data:
  source: circles
  params: {size: 1000, noise: 0.1, seed: 123}
positive: 1
split: {test_size: 0.3, seed: 1, stratify: false}  # 700 training rows, 300 test rows
preprocess: {scale: standard}
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:
  - name: logistic
    params: {C: 0.001, multi_class: ovr, penalize_bias: true}
    require: [test.errors = 178 +- 2, cv.accuracy = 0.43 +- 0.01]
  - name: tree
    params: {criterion: entropy, max_depth: 3}
    require: [test.errors = 31 +- 2, cv.accuracy = 0.94 +- 0.01]
  - name: knn
    params: {n_neighbors: 3}
    require: [test.errors = 0 +- 2, cv.accuracy = 1 +- 0.01]
  - name: svm
    params: {kernel: rbf, C: 0.1, gamma: 10}
    require: [test.errors = 0 +- 2, cv.accuracy = 1 +- 0.01]
  - name: voting  # takes the majority's label, and ranks by the mean probability
    label: vote A
    members: [logistic, tree, knn]
    require: [test.errors = 29 +- 2, cv.accuracy = 0.95 +- 0.01]
  - name: voting
    label: vote B
    members: [logistic, tree, svm]
    require: [test.errors = 29 +- 2, cv.accuracy = 0.95 +- 0.01]
plots: [scores, regions, roc, learning-curve]
