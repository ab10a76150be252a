# Each penalty gives up some fit on the training rows for steadier coefficients. Compare the tables:
# ridge keeps every term, the lasso drops several, and the elastic net mixes the two penalties.
task: regress
description: How do three penalties shrink the same coefficients?
data: {source: ISLR::Hitters, target: Salary}
preprocess: {encode: dummy, scale: standard}
models:
  - {name: ridge, params: {alpha: 100}, require: [train.r2 = 0.479899 +- 1e-6]}
  - {name: lasso, params: {alpha: 10}, require: [train.r2 = 0.487802 +- 1e-6]}
  - name: elastic-net
    params: {alpha: 10, l1_ratio: 0.5}
    require: [train.r2 = 0.358656 +- 1e-6]
