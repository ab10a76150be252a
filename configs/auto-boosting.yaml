# Many small trees, each fitted to what the others left, give a test error under 10 squared mpg.
# Partial dependence shows what they learned about weight and the model's year.
task: regress
description: What has a boosted model learned?
data: {source: ISLR::Auto, target: mpg, ignore: [name]}
split: {test_size: 0.3, seed: 0, time: none}
models: [boosting]
explain: true
require: [test.rmse < 3.1623]
