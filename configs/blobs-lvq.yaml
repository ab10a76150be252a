# Rows arrive one at a time, and each pulls the nearest prototype a little towards itself. The pull
# fades, so the prototypes settle near the centres that k-means finds, with an SSE just above its
# 238.8. The borders lie midway between them, and enclose the same clusters.
task: cluster
description: Can clusters be learned one row at a time?
data:
  source: blobs
  params: {size: 500, centers: 5, noise: 0.5, seed: 0}
preprocess: {scale: none}
models:
  # The prototypes start at one random row, then each time at the row farthest from those chosen.
  # Pitfall: purely random starts miss a blob in half the runs.
  - name: lvq  # at step t the winner moves 0.1 * (1 - t / 5000) of the way
    params: {n_clusters: 5, learning_rate: 0.1, max_iter: 5000}
repeats: 3  # the requirements are on the median of these seeds
plots: [clusters]
require:
  - history[-1] = 239.0..241.4  # the SSE around the prototypes
  - train.sse = 238.803 +- 0.001  # around the clusters' means
