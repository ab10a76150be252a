# The clustering never sees the cultivars, and the cross-table sets them against its three groups.
# The first and third cultivars stay whole, and 13 wines of the second go astray.
task: cluster
description: Do clusters found without labels match the labels?
data: {source: wine, target: class}
models: [{name: ward, params: {n_clusters: 3}}]
require:  # each cluster's wines of cultivars 1, 2 and 3
  - cross_table["0"] = [0, 58, 0]
  - cross_table["1"] = [0, 8, 48]
  - cross_table["2"] = [59, 5, 0]
  - train.ari = 0.789933 +- 1e-6
