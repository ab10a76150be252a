# Two clusters are as far apart as their farthest rows (complete), their rows on average, or their
# nearest rows (single). So the same states make their last merge at three very different heights.
task: cluster
description: How does the linkage change a dendrogram?
data: datasets::USArrests
preprocess: {scale: none}
models:
  - name: hierarchical
    label: complete
    params: {linkage: complete, n_clusters: 3}
    require:
      - fitted.heights[-3] = 102.8616 +- 1e-4
      - fitted.heights[-2] = 168.6114 +- 1e-4
      - fitted.heights[-1] = 293.6228 +- 1e-4
  - name: hierarchical
    label: average
    params: {linkage: average, n_clusters: 3}
    require:
      - fitted.heights[-3] = 77.6050 +- 1e-4
      - fitted.heights[-2] = 89.2321 +- 1e-4
      - fitted.heights[-1] = 152.3140 +- 1e-4
  - name: hierarchical
    label: single
    params: {linkage: single, n_clusters: 3}
    require:
      - fitted.heights[-3] = 27.5565 +- 1e-4
      - fitted.heights[-2] = 37.7839 +- 1e-4
      - fitted.heights[-1] = 38.5279 +- 1e-4
