# At the same balance and income, a student has about half the odds of defaulting, and the z test
# says that this is unlikely to be chance.
task: classify
description: Are students riskier than others with the same balance?
data: {source: ISLR::Default, target: default}
models: [{name: logistic, params: {penalty: none}}]
cv: 0
require:
  - fitted.intercept = -10.86905 +- 1e-5
  - fitted.coefficients.balance = 0.00573651 +- 1e-8
  - fitted.coefficients["student=Yes"] = -0.646776 +- 1e-6
  - fitted.std_errors["student=Yes"] = 0.236257 +- 1e-6
  - fitted.p_values["student=Yes"] = 0.006189 +- 1e-6
