# The classifier sees only the first two principal components, learned from the training rows.
# Straight borders in that plane still get all but one of the test wines, which are ringed.
task: classify
description: Are two principal components enough to classify wine?
data: {source: wine, target: class}
split: {test_size: 0.3, seed: 0, stratify: false}  # 124 training rows, 54 test rows
preprocess: {scale: standard, reduce: 2}
models:
  - name: logistic
    params: {C: 1, multi_class: ovr, penalize_bias: true}
    require: [train.errors = 4, test.errors = 1]
  - name: logistic
    label: free bias
    params: {C: 1, multi_class: ovr}
    require: [train.errors = 5, test.errors = 1]
plots: [regions]
