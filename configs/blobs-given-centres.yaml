# None of the three centres starts in a blob. The first round takes each most of the way to one, and
# the rest only settle the rows near the borders. Follow their paths in the figure.
task: cluster
description: How do the centres of k-means travel?
data:
  source: blobs
  params: {size: 300, centers: 3, noise: 0.5, seed: 0}
preprocess: {scale: none}
models: [{name: kmeans, params: {init: [[3, 3], [3, 0], [0, 0]]}}]
plots: [clusters]
require:  # the first centre after one round, and at the end
  - fitted.paths[0][1] = [0.989964, 4.206176] +- 1e-6
  - fitted.paths[0][-1] = [0.959593, 4.360852] +- 1e-6
  - train.sse = 147.4691 +- 1e-4
