# Only the ringed rows, on or inside the dashed margins, decide the border. A small C forgives rows
# for being there, so the margin is over twice as wide and half of the rows support it.
task: classify
description: Which rows hold up an SVM's border?
data: {source: cancer, target: diagnosis, features: [mean_radius, mean_texture]}
positive: malignant
models: [{name: svm, params: {kernel: linear, tol: 1e-6}, sweep: {C: [0.01, 1]}}]
plots: [regions]
require:  # bias first; the margin's width is 2 over the length of the other weights
  - models["svm C=0.01"].fitted.weights = [-0.4805, 0.9513, 0.3192] +- 0.0001
  - models["svm C=0.01"].fitted.support_vectors = 293
  - models["svm C=1"].fitted.weights = [-0.5118, 2.2664, 0.5951] +- 0.0001
  - models["svm C=1"].fitted.support_vectors = 157
