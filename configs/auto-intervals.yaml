# At 98 horsepower the mean of all such cars is known to half a mile per gallon. One particular car
# may lie nearly ten from it, and more rows would hardly narrow that. For a file of new cars, use
# mlcli predict with --interval 0.95.
task: regress
description: How sure is a line of the average car, and of the next one?
data: {source: ISLR::Auto, target: mpg, features: [horsepower]}
split: {time: none}
cv: 0
models: [linear]
predict: [{horsepower: 98}]
require:
  - predict[0] = 24.46708 +- 1e-5
  - intervals.mean_lower[0] = 23.97308 +- 1e-5
  - intervals.mean_upper[0] = 24.96108 +- 1e-5
  - intervals.lower[0] = 14.80940 +- 1e-5
  - intervals.upper[0] = 34.12476 +- 1e-5
