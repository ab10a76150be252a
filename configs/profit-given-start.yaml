# The cost is a long, narrow valley. Descent drops to its floor in a few steps and then crawls along
# it, so after 100 steps the start still decides how near it is to the least cost, 4.477.
task: regress
description: How much does it matter where descent starts?
data: {source: profit, target: profit}
preprocess: {scale: none}
models:
  - name: gradient-descent
    label: far
    params: {initial_weights: [1, 1], learning_rate: 0.01, max_iter: 100, tol: 0}  # bias first
    require:
      - fitted.initial_cost = 10.266520 +- 1e-6
      - history[-1] = 5.979671 +- 1e-6
  - name: gradient-descent
    label: near
    params: {initial_weights: [-4, 1.2], learning_rate: 0.01, max_iter: 100, tol: 0}
    require:
      - fitted.initial_cost = 4.478453 +- 1e-6
      - history[-1] = 4.477656 +- 1e-6
plots: [cost, cost-contours]
