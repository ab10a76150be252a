# Each cell holds the places nearer to one training flower than to any other. Join the cells of one
# colour and you have the regions of the one-neighbour classifier. The 105 rows make only 77 cells,
# since many flowers measure the same, and one cell belongs to two species.
task: classify
description: What shape are the regions of a single nearest neighbour?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:
  - name: knn
    params: {n_neighbors: 1, metric: euclidean}
plots: [voronoi, regions]
require:
  - voronoi.sites = 77
  - voronoi.mixed = 1
  - train.errors = 1  # each flower is its own nearest neighbour, except in the shared cell
  - test.errors = 1
