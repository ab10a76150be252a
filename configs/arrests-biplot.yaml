# The three crimes load about equally on the first component, which is so a general rate of crime.
# The second is mostly how urban a state is. The biplot shows states and loadings together.
task: reduce
description: What do the principal components of four rates stand for?
data: datasets::USArrests
models: [{name: pca, params: {n_components: 2}}]
require:
  - fitted.loadings.Murder[0] = 0.535899 +- 1e-6
  - fitted.loadings.Assault[0] = 0.583184 +- 1e-6
  - fitted.loadings.UrbanPop[0] = 0.278191 +- 1e-6
  - fitted.loadings.Rape[0] = 0.543432 +- 1e-6
