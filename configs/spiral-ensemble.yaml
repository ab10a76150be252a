# Nine models meet two arms wound round each other. The straight line and the boosted stumps do no
# better than guessing, and the trees cut boxes across the curves. Cross-validated accuracy cannot
# tell the other seven apart. On the test rows and by AUC the SVM leads, and neither vote catches up
# with it.
task: classify
description: Which models can follow a spiral?
data:
  source: spiral
  params: {reference: true}  # the 200 classic points
positive: 1
split: {test_size: 0.3, seed: 1, stratify: false}  # 140 training rows, 60 test rows
preprocess: {scale: standard}
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:  # a range is what different seeds give
  - name: tree
    params: {criterion: entropy}
    require: [test.errors = 19..20]
  - name: bagging
    params: {n_estimators: 501}
    base: tree
    require: [test.errors = 16..20]
  - name: forest
    params: {criterion: gini, n_estimators: 501}
    repeats: 3  # a single seed can fall outside, so take the median
    require: [test.errors = 20..24]
  - name: adaboost
    params: {n_estimators: 501, learning_rate: 0.1}
    base: {name: tree, label: stump, params: {criterion: entropy, max_depth: 1}}
    require: [test.errors = 34]
  - name: logistic
    params: {C: 0.001, multi_class: ovr, penalize_bias: true}
    require: [test.errors = 34, cv.accuracy = 0.57 +- 0.01, cv.auc = 0.60 +- 0.01]
  - name: knn
    params: {n_neighbors: 3}
    require: [test.errors = 17, cv.accuracy = 0.71 +- 0.01, cv.auc = 0.80 +- 0.01]
  # Its AUC is from decision values. Pitfall: Platt scaling can reverse this SVM's ranking, and
  # gives an AUC anywhere from 0.08 to 0.90, depending on the seed.
  - name: svm
    params: {kernel: rbf, C: 0.1, gamma: 10}
    require:
      - test.errors = 12
      - test.auc = 0.903 +- 0.001
      - cv.accuracy = 0.76 +- 0.01
      - cv.auc = 0.90 +- 0.01
  - name: voting
    label: vote of 7
    members: [tree, bagging, forest, adaboost, logistic, knn, svm]
    require: [test.errors = 15..20]
  - name: voting
    label: vote of 5
    members: [tree, bagging, logistic, knn, svm]
    require: [test.errors = 15..16]
plots: [scores, regions, roc, learning-curve]
