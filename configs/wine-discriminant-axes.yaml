# Three class means lie in a plane, so two axes hold all the variance between them, however many
# features there are. The first holds 69% of it.
task: reduce
description: How many axes does it take to separate three kinds of wine?
data: wine
models: [lda]
require:
  - fitted.explained_variance_ratio[0] = 0.687479 +- 1e-6
  - fitted.explained_variance_ratio[1] = 0.312521 +- 1e-6
