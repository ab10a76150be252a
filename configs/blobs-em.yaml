# Each cluster is a Gaussian with its own centre, shape and weight, and each row belongs to all of
# them by degrees. EM never lowers the log-likelihood. Started at five random rows, as wide as the
# whole data, the Gaussians narrow and drift until each has a blob. Many such starts end with two on
# one blob, so the likeliest of ten is kept. The default, init: kmeans, leaves EM nothing to do here.
task: cluster
description: What if each cluster is a Gaussian?
data:
  source: blobs
  params: {size: 500, centers: 5, noise: 0.5, seed: 0}
preprocess: {scale: none}
models:
  - name: gmm  # full covariances
    params:
      n_clusters: 5
      init: random_from_data
      n_init: 10
      reg_covar: 1e-6  # added to the variances
      tol: 1e-6  # stop when the gain per row is less
plots: [clusters, cost]
require:
  - history[0] < -5  # the log-likelihood per row at the start
  - fitted.likelihood_falls = 0  # no step lowered it
  - fitted.log_likelihood = -3.0072 +- 0.0001  # per row
  - fitted.bic = 3187.4 +- 0.1
  - fitted.weights = [0.200, 0.200, 0.200, 0.200, 0.200] +- 0.001
  - train.sse = 238.803 +- 0.001  # the partition of blobs-kmeans
  - fitted.sizes = [100, 100, 100, 100, 100]
