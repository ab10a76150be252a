# A straight line can separate these two species, so the perceptron is bound to find one. It makes
# no update from the sixth epoch on. Notice how close the border runs to the nearest flowers: it
# stops at the first line that works, not at the best.
task: classify
description: How does a perceptron learn from its mistakes?
data:
  source: iris
  rows: 1..100  # setosa (-1) and versicolor (+1)
  features: [sepal_length, petal_length]
positive: versicolor
cv: {folds: 0}  # fit and score all the rows
preprocess: {scale: none}
models:
  # From zero, with the rows in order. Output +1 when the sum is >= 0, and move the weights and
  # the bias by rate * (target - output) * input.
  - name: perceptron
    params: {learning_rate: 0.1, max_iter: 10, tol: 0, shuffle: false, average: false}
plots: [scatter, cost, regions]
require:
  - history = [2, 2, 3, 2, 1, 0, 0, 0, 0, 0]  # updates in each epoch
  # Bias first. Pitfall: never updating it gives the same counts, with weights 0, -0.86, 1.74.
  - fitted.weights = [-0.40, -0.68, 1.82] +- 0.01
