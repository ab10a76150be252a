# Gamma sets how far one flower's influence reaches. At 0.2 the borders are smooth, whichever C is
# used. At 100 they shrink to islands around the training rows: training errors fall from five to
# one while test errors rise from one to nine, which is overfitting.
task: classify
description: What do C and gamma do to a kernel SVM?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:  # the kernel is exp(-gamma * squared distance)
  - name: svm
    label: C=1 gamma=0.2
    params: {kernel: rbf, C: 1, gamma: 0.2}
    require: [test.errors = 1, train.errors = 5]
  - name: svm
    label: C=10 gamma=0.2
    params: {kernel: rbf, C: 10, gamma: 0.2}
    require: [test.errors = 1, train.errors = 5]
  - name: svm
    label: C=1 gamma=100
    params: {kernel: rbf, C: 1, gamma: 100}
    require: [test.errors = 9, train.errors = 1]
plots: [regions, probabilities]
