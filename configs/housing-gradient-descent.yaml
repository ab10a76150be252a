# Area is hundreds of times larger than the number of bedrooms, so both are standardised first;
# preview.csv has the first ten rows before and after. Compare the three cost curves: in 400 steps
# only the largest rate reaches the exact price of 293,081, and the smallest is still nearly 4,000
# short.
task: regress
description: How does the learning rate change the speed of descent?
data: {source: housing, target: price}
# Divide by the sample sd (n - 1). Pitfall: the population sd gives 289221.55 at rate 0.01.
preprocess: {scale: sample}
cv: {folds: 0}  # fit and score all the rows
models:
  - name: gradient-descent  # from zero, on J = sum of squared residuals / 2m
    label: rate 0.01
    params: {learning_rate: 0.01, max_iter: 400, tol: 0}  # tol 0 takes every step
    require:
      - preview.scaled.train[0] = [0.130010, -0.223675] +- 1e-6
      - fitted.weights = [334302.064, 100087.116, 3673.548] +- 0.001  # bias first
      - predict[0] = 289314.62 +- 0.01
  - name: gradient-descent
    label: rate 0.03
    params: {learning_rate: 0.03, max_iter: 400, tol: 0}
    require:
      - predict[0] = 293149.99 +- 0.01
  - name: gradient-descent
    label: rate 0.1
    params: {learning_rate: 0.1, max_iter: 400, tol: 0}
    require:
      - predict[0] = 293081.46 +- 0.01
predict: [{area: 1650, bedrooms: 3}]
plots: [cost]
