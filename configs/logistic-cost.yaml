# A confident right answer costs almost nothing, and a confident wrong one costs without limit. The
# two curves cross at a probability of one half, where either class costs ln 2.
task: plot
description: What does logistic regression pay for a wrong answer?
function:
  name: log-loss  # -ln p for class 1 and -ln(1 - p) for class 0, with p = sigmoid(z)
  at: [-1, 0, 1]  # values of z
plots: [function]
require:
  - values[2]["class 1"] = 0.313262 +- 1e-6
  - values[2]["class 0"] = 1.313262 +- 1e-6
