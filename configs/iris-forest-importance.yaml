# A feature's importance is its share of the impurity that the forest's cuts remove. The two petal
# measurements take most of it. They say nearly the same thing, so how they divide it changes with
# the seed.
task: classify
description: Which measurements does a forest rely on?
data: {source: iris, target: species}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
models:
  - name: forest
    params: {criterion: gini, n_estimators: 50}
repeats: 3  # the requirements are on the median of these seeds
plots: [impurity-importances]
require:
  - fitted.importances.sepal_length = 0.06..0.17
  - fitted.importances.sepal_width = 0.01..0.04
  - fitted.importances.petal_length = 0.34..0.56
  - fitted.importances.petal_width = 0.30..0.52
