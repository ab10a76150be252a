# PCA can only turn the plane, so the moons still overlap along its first component. Kernel PCA
# works from how near the rows are to one another, and on its first component a single threshold
# separates them. The strip plots show it best.
task: reduce
description: Can a kernel pull two interleaved moons apart?
data:
  source: moons
  params: {size: 100, noise: 0, seed: 123}
preprocess: {scale: none}
models:  # threshold_accuracy is that of the best single cut on the first component
  - name: pca
    require:
      - fitted.eigenvalues = [0.8285, 0.1823] +- 0.0001
      - train.threshold_accuracy = 0.77
  - name: kernel-pca  # the kernel is centred, and its eigenvalues are not divided by n
    params: {kernel: rbf, gamma: 15, n_components: 2}
    require:
      - fitted.eigenvalues[0:3] = [7.0627, 6.7711, 6.7707] +- 0.0001
      - train.threshold_accuracy = 1
plots: [embedding, strip, variance]
