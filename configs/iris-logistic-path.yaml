# C weighs the errors against the size of the weights. Read the paths from right to left: as C
# falls the penalty takes over, and every weight shrinks smoothly towards zero without reaching it.
task: classify
description: What does regularisation do to the weights?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:
  - name: logistic
    params: {multi_class: ovr, penalize_bias: true}
    sweep: {C: [1e-5, 1e-4, 0.001, 0.01, 0.1, 1, 10, 100, 1000, 10000]}
  - name: logistic
    label: free bias
    params: {C: 1, multi_class: ovr}
plots: [weight-path]
require:  # bias, petal length, petal width
  - models["logistic C=1"].fitted.weights.virginica = [-1.989, 1.724, 2.371] +- 0.005
  - models["logistic C=100"].fitted.weights.virginica = [-7.405, 7.409, 5.981] +- 0.005
  - models["free bias"].fitted.weights.virginica = [-2.599, 2.164, 2.624] +- 0.005
