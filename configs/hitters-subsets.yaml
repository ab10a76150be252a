# Adding the best term each time, or dropping the worst, need not reach the best set of seven. Here
# the three searches end at three different sets, which fit almost equally well. Left to choose the
# size, the BIC would keep six terms and Cp ten.
task: regress
description: Do stepwise searches find the best seven terms?
data: {source: ISLR::Hitters, target: Salary}
preprocess: {encode: dummy}
cv: 0
models:
  - name: subset
    label: forward
    params: {method: forward, n_features: 7}
    require: [train.r2 = 0.513229 +- 1e-6]
  - name: subset
    label: backward
    params: {method: backward, n_features: 7}
    require: [train.r2 = 0.513617 +- 1e-6]
  - name: subset
    label: best
    params: {method: best, n_features: 7, criteria: true}
    require: [train.r2 = 0.514123 +- 1e-6, fitted.size_by_bic = 6, fitted.size_by_cp = 10]
