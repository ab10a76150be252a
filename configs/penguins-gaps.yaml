# Eleven of the 344 penguins have a gap, and nine of those lack only their sex. Dropping them throws
# away their good measurements too. By default every row stays, with its gaps filled and marked.
task: prepare
description: What does it cost to drop every row with a gap?
data: penguins
preprocess: {scale: none}
variants:
  dropped:
    preprocess: {gaps: drop}
    require: [data.rows = 333]
  kept:
    require: [data.rows = 344]
