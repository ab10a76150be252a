# A row's silhouette is near 1 when it is much closer to its own cluster than to the next, and near
# 0 on a border. Five clusters give the highest mean, in blocks of equal thickness. With fewer, one
# block is too thick; with six, a split blob leaves two thin, short ones.
task: cluster
description: How well does each row sit in its cluster?
data:
  source: blobs
  params: {size: 500, centers: 5, noise: 0.5, seed: 0}
preprocess: {scale: none}
models:
  - name: kmeans
    params: {init: k-means++, n_init: 10}
    sweep: {n_clusters: 2..6}
repeats: 5  # the requirements are on the median of these seeds
plots: [silhouette, clusters]
# The mean of (b - a) / max(a, b), where a is a row's mean distance to its own cluster and b to the
# nearest other one.
require:
  - models["kmeans n_clusters=2"].train.silhouette = 0.7112 +- 0.0001
  - models["kmeans n_clusters=3"].train.silhouette = 0.6373 +- 0.0001
  - models["kmeans n_clusters=4"].train.silhouette = 0.6849 +- 0.0001
  - models["kmeans n_clusters=5"].train.silhouette = 0.7654 +- 0.0001
  - models["kmeans n_clusters=6"].train.silhouette = 0.677..0.687
