# Opposite quadrants share a class, so no straight line helps. The RBF kernel bends the border
# roughly into place and errs near the axes. The quadratic kernel holds the product of the two
# features, which is exactly what decides the class, and makes no test error.
task: classify
description: How does a kernel separate what no line can?
data:
  source: xor
  params: {size: 200, seed: 0}
positive: 1
split: {test_size: 0.3, seed: 0, stratify: false}  # 140 training rows, 60 test rows
preprocess: {scale: standard}
models:
  - name: svm
    label: rbf
    params: {kernel: rbf, C: 10, gamma: 0.1}
    require:
      - test.errors = 6
      - examples[0].decision = -3.03 +- 0.01
      - examples[1].decision = 1.16 +- 0.01
      - examples[2].decision = -1.15 +- 0.01
  - name: svm
    label: quadratic  # (x . z + 1) squared
    params: {kernel: poly, C: 10, degree: 2, gamma: 1, coef0: 1}
    require: [test.errors = 0]
plots: [scatter, regions, probabilities]
