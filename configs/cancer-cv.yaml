# The same model scores anywhere from 0.89 to 1, depending on which tenth of the rows is held out.
# That is why a score needs its spread. The scaling and the components are learned again inside
# each fold, so that nothing leaks from the rows being scored.
task: classify
description: How far can the score from a single split be trusted?
data: {source: cancer, target: diagnosis}
positive: malignant
split: {test_size: 0.2, seed: 0, stratify: false}  # 455 training rows, 114 test rows
preprocess: {scale: standard, reduce: 2}  # two principal components
cv: {folds: 10, shuffle: false}  # stratified, on the training rows
models:
  - name: logistic
    params: {C: 1, multi_class: ovr, penalize_bias: true}
plots: []
require:
  - folds.accuracy = [0.978, 0.978, 0.957, 0.978, 0.891, 0.956, 0.956, 0.956, 1, 0.978] +- 0.001
  - cv.accuracy = 0.963 +- 0.001
  - cv.accuracy_sd = 0.028 +- 0.001  # the population sd
  - test.errors = 9
variants:
  penalised-bias: {}
  free-bias:  # gives the same scores
    models:
      - name: logistic
        params: {C: 1, multi_class: ovr}
