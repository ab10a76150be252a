# The rings spread equally in every direction, so PCA has two near-equal eigenvalues and nothing to
# offer. The first component of kernel PCA tells the tight inner ring from the outer one, and a
# single threshold on it separates them.
task: reduce
description: Can a kernel separate one ring from another around it?
data:
  source: circles
  params: {size: 1000, noise: 0.1, seed: 123}
preprocess: {scale: none}
models:  # threshold_accuracy is that of the best single cut on the first component
  - name: pca
    require:
      - fitted.eigenvalues = [0.2690, 0.2669] +- 0.0001
      - train.threshold_accuracy = 0.687 +- 0.001
  - name: kernel-pca  # the kernel is centred, and its eigenvalues are not divided by n
    params: {kernel: rbf, gamma: 15, n_components: 2}
    require:
      - fitted.eigenvalues[0:3] = [106.956, 92.371, 81.120] +- 0.001
      - train.threshold_accuracy = 1
plots: [embedding, strip, variance]
