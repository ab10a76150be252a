# A product of two columns lets the effect of one depend on the other. Advertising pays a little more
# where incomes are high: the product's coefficient is 2.7 standard errors from zero.
task: regress
description: Does advertising work better in richer towns?
data:
  source: ISLR::Carseats
  derive: [income_ads=Income * Advertising, price_age=Price * Age]
  target: Sales
models: [linear]
require:
  - fitted.coefficients.income_ads = 0.000751039 +- 1e-9
  - fitted.std_errors.income_ads = 0.000278409 +- 1e-9
  - train.r2 = 0.876117 +- 1e-6
