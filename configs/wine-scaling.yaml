# Min-max scaling maps each column's training range to 0..1, and standardising gives it mean 0 and
# standard deviation 1. Both learn from the training rows alone, so a test value can fall outside
# the range: find the negative hue in the min-max run's test.csv.
task: prepare
description: How do min-max scaling and standardising differ?
data: {source: wine, target: class}
split: {test_size: 0.3, seed: 0, stratify: false}  # 124 training rows, 54 test rows
variants:
  minmax:
    preprocess: {scale: minmax}
    require:
      - preview.scaled.train[0][0:2] = [0.720430, 0.203782] +- 1e-6
      - preview.scaled.test[0][0:2] = [0.728495, 0.163866] +- 1e-6
      - preview.scaled.test[1].hue = -0.051282 +- 1e-6  # not clipped
  standard:
    preprocess: {scale: standard}  # by the population sd
    require:
      - preview.scaled.train[0][0:2] = [0.910831, -0.462599] +- 1e-6
      - preview.scaled.test[0][0:2] = [0.948420, -0.630428] +- 1e-6
