# A bootstrap sample misses about a third of the rows, so each row can be scored by the trees that
# never saw it. This out-of-bag error costs no test rows. It is noisy for the first few trees, then
# levels off a little above the test error.
task: classify
description: Can a forest estimate its own error without test rows?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
variants:
  curve:
    models:
      - name: forest
        params: {criterion: gini}
        sweep: {n_estimators: 1..49}
    plots: [oob]
    require:
      - models["forest n_estimators=25"].fitted.oob_error = 0.028..0.096  # 3 to 10 rows
      - models["forest n_estimators=49"].fitted.oob_error = 0.028..0.096
  medians:
    repeats: 31  # the requirements are on the median of these seeds
    models:
      - name: forest
        params: {criterion: gini}
        sweep: {n_estimators: [25, 49]}
        require:
          - fitted.oob_error = 0.047..0.067  # 5 to 7 of the 105 rows
          - test.errors = 1..2  # of 45 rows: rates of 0.022 to 0.044
    plots: []
