# The summed squared distance to the nearest centre, or SSE, falls with every cluster added, so its
# minimum says nothing. Look for the elbow: up to five, each new centre finds a blob of its own, and
# after that it only splits one.
task: cluster
description: How many clusters are there?
data:
  source: blobs
  params: {size: 500, centers: 5, noise: 0.5, seed: 0}
preprocess: {scale: none}
models:
  - name: kmeans
    params: {init: k-means++, n_init: 10}
    sweep: {n_clusters: 1..14}
repeats: 3  # the requirements are on the median of these seeds
plots: [elbow]
require:
  - elbow = 5
  - models["kmeans n_clusters=1"].train.sse = 13693..13694
  - models["kmeans n_clusters=2"].train.sse = 3694..3695
  - models["kmeans n_clusters=3"].train.sse = 1535..1536
  - models["kmeans n_clusters=4"].train.sse = 676..677
  - models["kmeans n_clusters=5"].train.sse = 238..239
  - models["kmeans n_clusters=6"].train.sse = 218..222
  - models["kmeans n_clusters=10"].train.sse = 152..159
  - models["kmeans n_clusters=14"].train.sse = 108..115
