# Each image is cut down to a few numbers, and then mapped back to its 64 pixels, which run from 0 to
# 16. With 30 components the typical error is under one grey level. The embedding files hold the
# rebuilt pixels and each image's error.
task: reduce
description: How much of an image survives in a few components?
data: digits
preprocess: {scale: none}
models: [{name: pca, params: {reconstruct: true}, sweep: {n_components: [2, 10, 30]}}]
plots: [variance]
require:
  - models["pca n_components=2"].train.reconstruction_rmse = 3.663470 +- 1e-6
  - models["pca n_components=10"].train.reconstruction_rmse = 2.216821 +- 1e-6
  - models["pca n_components=30"].train.reconstruction_rmse = 0.876410 +- 1e-6
