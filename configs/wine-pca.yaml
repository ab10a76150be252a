# Two of the thirteen components hold 56% of the variance. PCA never sees the classes, yet the three
# cultivars fall apart on those two. A component's sign is arbitrary, so another program may draw
# the mirror image.
task: reduce
description: How much of thirteen measurements fits in two?
data: {source: wine, target: class}
split: {test_size: 0.3, seed: 0, stratify: false}  # 124 training rows, 54 test rows
preprocess: {scale: standard}
models: [pca]  # of the training rows' sample covariance (n - 1)
plots: [variance, embedding]
require:
  # Pitfall: 4.56, 2.65, 1.33, 1.13 come from decomposing the test rows.
  - fitted.eigenvalues[0:4] = [4.8923, 2.4664, 1.4281, 1.0123] +- 0.0001
  - fitted.eigenvalues[-1] = 0.0841 +- 0.0001
  - fitted.cumulative_variance_ratio[0:3] = [0.3733, 0.5615, 0.6705] +- 0.0001
