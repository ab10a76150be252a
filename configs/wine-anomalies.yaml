# One Gaussian for each measurement gives every wine a density, and the lowest mark the anomalies.
# The wine in row 122 is three standard deviations high in both ash and flavanoids. Every row's log
# density is in predictions.csv, and mlcli predict gives it for new rows.
task: cluster
description: Which wines are least like the rest?
data: wine
models: [{name: gmm, params: {n_clusters: 1, covariance_type: diag}}]
plots: [clusters]
require:
  - least_likely[0].row = 122
  - least_likely[0].log_density = -35.0623 +- 0.0001
  - least_likely[1].row = 60
  - least_likely[1].log_density = -33.2056 +- 0.0001
