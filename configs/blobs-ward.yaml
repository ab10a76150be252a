# Every row starts alone, and each step merges the two clusters that raise the SSE least. In the
# dendrogram the last four merges are far higher than the rest. Cut below them, and the five
# clusters are those of k-means.
task: cluster
description: What does merging from the bottom up reveal?
data:
  source: blobs
  params: {size: 500, centers: 5, noise: 0.5, seed: 0}
preprocess: {scale: none}
models:
  - name: ward  # a merge's height is the square root of twice its rise in SSE
    params: {n_clusters: 5}
plots: [dendrogram, clusters]
require:
  - fitted.heights[-5:] = [6.365, 29.588, 41.449, 65.712, 141.415] +- 0.001
  - train.sse = 238.803 +- 0.001  # the partition of blobs-kmeans
  - fitted.sizes = [100, 100, 100, 100, 100]
