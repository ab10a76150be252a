# Four different models and two votes of three are compared on two species that overlap. A vote's
# border is pieced together from those of its members. It ranks the flowers well, but with only 50
# training rows most of the differences are within noise.
task: classify
description: Does a vote of different models beat its members?
data:
  source: iris
  rows: 51..150  # versicolor and virginica
  features: [sepal_width, petal_length]
positive: virginica
split: {test_size: 0.5, seed: 1, stratify: false}
preprocess: {scale: standard}
# Pitfall: the test rows are scored once. Never cross-validate inside them.
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:
  - name: logistic  # pitfall: a free bias drops its CV accuracy to 0.56
    params: {C: 0.001, multi_class: ovr, penalize_bias: true}
    require:
      - test.errors = 9
      - test.auc = 0.92 +- 0.01
      - cv.accuracy = 0.84 +- 0.01
      - cv.auc = 0.967 +- 0.001
  - name: tree
    params: {criterion: entropy, max_depth: 3}
    require:
      - test.errors = 5
      - test.auc = 0.93 +- 0.01
      - cv.accuracy = 0.92 +- 0.01
      - cv.auc = 0.933 +- 0.001
  - name: knn
    params: {n_neighbors: 3}
    require:
      - test.errors = 5..6
      - test.auc = 0.93 +- 0.01
      - cv.accuracy = 0.90 +- 0.01
      - cv.auc = 0.942 +- 0.001
  - name: svm
    params: {kernel: rbf, C: 10, gamma: 0.5}
    require:
      - test.errors = 6
      - test.auc = 0.94 +- 0.01
      - cv.accuracy = 0.92 +- 0.01
      - cv.auc = 0.967 +- 0.001
  - name: voting  # takes the majority's label, and ranks by the mean probability
    label: vote A
    members: [logistic, tree, knn]
    require:
      - test.errors = 7
      - test.auc = 0.97 +- 0.01
      - cv.accuracy = 0.92 +- 0.01
      - cv.auc = 0.983 +- 0.001
  - name: voting
    label: vote B
    members: [logistic, tree, svm]
    require:
      - test.errors = 7
      - test.auc = 0.95 +- 0.01
      - cv.accuracy = 0.92 +- 0.01
      - cv.auc = 0.967 +- 0.001
plots: [scores, regions, roc, learning-curve]
variants:
  comparison: {}
  grid:  # tune the SVM inside vote B
    metric: auc
    models:
      - name: voting
        label: vote B
        members:
          - {name: logistic, params: {C: 0.001, multi_class: ovr, penalize_bias: true}}
          - {name: tree, params: {criterion: entropy, max_depth: 3}}
          - {name: svm, params: {kernel: rbf}}
        grid:
          svm.C: [0.001, 0.1, 1, 10, 100]
          svm.gamma: [0.001, 0.1, 1, 10, 100]
    plots: [grid]
    require: [search.best.auc = 1 +- 0.02]  # many cells tie
