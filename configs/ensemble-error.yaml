# Below the diagonal a vote beats a single voter. That takes voters who are independent and better
# than chance. A tie counts as wrong, which is why four voters do worse than three.
task: plot
description: When is a majority wiser than one voter?
function:
  name: majority-error  # the chance that at least half of n voters are wrong
  params: {voters: [1, 3, 4, 10]}
  at: [0.25]  # the error of one voter
plots: [function]
require:
  - values[0]["n=1"] = 0.25
  - values[0]["n=3"] = 0.15625
  - values[0]["n=4"] = 0.261719 +- 1e-6
  - values[0]["n=10"] = 0.078127 +- 1e-6
