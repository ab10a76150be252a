# All three measures are zero for a pure node and largest for an even mix. Gini and entropy are
# curved, so they reward a cut that makes a node purer even when the majority stays the same. The
# error rate is made of straight lines, and does not.
task: plot
description: How does a tree measure how mixed a node is?
function:
  name: impurity  # entropy is in bits, with 0 log 0 = 0
  at: [0.25, 0.5]
plots: [function]
require:
  - values[0]["error rate"] = 0.25
  - values[0].gini = 0.375
  - values[0].entropy = 0.811278 +- 1e-6
  - values[1]["error rate"] = 0.5
  - values[1].gini = 0.5
  - values[1].entropy = 1
