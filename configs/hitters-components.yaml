# Principal components follow the features' variance, and partial least squares their covariance with
# the target. So two of its components fit about as well as seven principal ones.
task: regress
description: How few directions explain a player's salary?
data: {source: ISLR::Hitters, target: Salary}
preprocess: {encode: dummy, scale: standard}
models:
  - {name: linear, preprocess: {reduce: 7}, require: [train.r2 = 0.466864 +- 1e-6]}
  - {name: pls, params: {n_components: 2}, require: [train.r2 = 0.464026 +- 1e-6]}
