# Each pair of species gets the line with the widest margin, which only the flowers near it decide.
# An SVM has no probabilities of its own: the bars come from a sigmoid fitted to its decision
# values on five inner folds, which is called Platt scaling.
task: classify
description: Which straight border leaves the widest margin?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:
  - name: svm
    params: {kernel: linear, C: 1, probability: true}
plots: [regions, probabilities]
require:
  - test.errors = 1
  # Bias first, and positive towards virginica. Towards versicolor, the signs are reversed.
  - fitted.pairs.versicolor.virginica.weights = [-1.987, 1.620, 2.125] +- 0.01
  - examples[0].probabilities.virginica = 0.983..0.987 +- 0.02  # the inner folds are random
