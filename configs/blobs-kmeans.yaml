# Each round gives every row to its nearest centre, then moves each centre to the mean of its rows.
# A single random start can leave two centres in one blob, so the best of ten is kept. Set n_init
# to 1 and try a few seeds to see it go wrong.
task: cluster
description: How does k-means find groups without any labels?
data:
  source: blobs
  params: {size: 500, centers: 5, noise: 0.5, seed: 0}
preprocess: {scale: none}
models:
  - name: kmeans
    params: {n_clusters: 5, init: random, n_init: 10, max_iter: 300, tol: 1e-4}
plots: [clusters]
require:
  - train.sse = 238.803 +- 0.001  # the summed squared distance to the nearest centre
  - fitted.sizes = [100, 100, 100, 100, 100]
  - fitted.centers[0] = [-1.598, 2.862] +- 0.001
  - fitted.centers[1] = [-1.274, 7.771] +- 0.001
  - fitted.centers[2] = [0.957, 4.355] +- 0.001
  - fitted.centers[3] = [1.971, 0.846] +- 0.001
  - fitted.centers[4] = [9.288, -2.285] +- 0.001
