# Nothing is fitted: a flower takes the commonest species among its k nearest training rows. With
# one neighbour the border is ragged and every probability is 0 or 1. More neighbours smooth both.
task: classify
description: How many neighbours should vote?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:
  - name: knn
    params: {metric: euclidean}
    sweep: {n_neighbors: [1, 5, 10]}
plots: [regions, probabilities]
require:
  - models["knn n_neighbors=1"].test.errors = 1..2  # equal distances may break either way
  - models["knn n_neighbors=5"].test.errors = 0
  - models["knn n_neighbors=10"].test.errors = 0
