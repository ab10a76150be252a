# An L1 penalty sets weights to exactly zero, so it selects features as it fits. At C = 0.1 each
# class keeps four to six of the thirteen, and the test accuracy is still 98%. The weights on the
# standardised features are in weights.csv. Follow class 2 along the path to see the features enter
# one by one.
task: classify
description: Which features survive an L1 penalty?
data: {source: wine, target: class}
split: {test_size: 0.3, seed: 0, stratify: false}  # 124 training rows, 54 test rows
preprocess: {scale: standard}
variants:
  weights:
    models:
      - name: logistic
        params: {penalty: l1, C: 0.1, multi_class: ovr, penalize_bias: true}
        require:
          - train.accuracy = 0.9839 +- 0.0001
          - test.accuracy = 0.9815 +- 0.0001
          # For each class, the bias and then the features in the data's order.
          - fitted.weights["1"] =
            [-0.384, 0.280, 0, 0, -0.028, 0, 0, 0.710, 0, 0, 0, 0, 0, 1.236] +- 0.002
          - fitted.weights["2"] =
            [-0.158, -0.644, -0.069, -0.057, 0, 0, 0, 0, 0, 0, -0.927, 0.060, 0, -0.371] +- 0.002
          - fitted.weights["3"] =
            [-0.700, 0, 0.061, 0, 0, 0, 0, -0.636, 0, 0, 0.498, -0.358, -0.571, 0] +- 0.002
          - fitted.zeros = 24  # each 0 above is exact
      - name: logistic
        label: free bias
        params: {penalty: l1, C: 0.1, multi_class: ovr}
        require:
          - fitted.weights["1"][0] = -1.068 +- 0.001
          - fitted.weights["2"][0] = -0.761 +- 0.001
          - fitted.weights["3"][0] = -1.508 +- 0.001
          - train.accuracy = 0.9677 +- 0.0001
    plots: []
  path:
    models:
      - name: logistic
        params: {penalty: l1, multi_class: ovr, penalize_bias: true}
        sweep:
          C: [0.01, 0.015, 0.02, 0.025, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 2, 5]
    plots: [weight-path]
    require:
      - models["logistic C=0.1"].fitted.zeros = 24
