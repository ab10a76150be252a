# The borders are straight, but each flower now gets a probability for each species. All three
# models make one error, yet their bars differ. One-vs-rest doubts the fourth test row, a plain
# virginica, because no line can tell versicolor from both of its neighbours. Softmax, which fits
# the classes together, does not.
task: classify
description: How sure is a linear classifier of each answer?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:
  - name: logistic  # one model for each class; their probabilities are rescaled to sum to 1
    label: one-vs-rest
    params: {C: 100, multi_class: ovr, penalize_bias: true}
    require:
      - test.errors = 1
      - examples[0].probabilities = [0, 0.063, 0.937] +- 0.001
      - examples[3].probabilities = [0, 0.414, 0.586] +- 0.001
  - name: logistic
    label: free bias
    params: {C: 100, multi_class: ovr}
    require: [test.errors = 1]
  - name: logistic
    label: softmax
    params: {C: 100, multi_class: softmax}
    require:
      - test.errors = 1
      - examples[0].probabilities = [0, 0.001, 0.999] +- 0.001
plots: [regions, probabilities]
