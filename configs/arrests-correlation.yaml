# Correlation distance, 1 - r, compares the shapes of two states' standardised rates and ignores their
# levels. It is at most 2, and the last merge nearly reaches that: two states are almost opposites.
task: cluster
description: Which states have the same pattern of rates, whatever their level?
data: datasets::USArrests
models: [{name: hierarchical, params: {linkage: complete, metric: correlation, n_clusters: 3}}]
require:
  - fitted.heights[-3] = 1.772535 +- 1e-6
  - fitted.heights[-2] = 1.960648 +- 1e-6
  - fitted.heights[-1] = 1.999277 +- 1e-6
