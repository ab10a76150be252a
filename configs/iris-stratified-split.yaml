# A plain draw of 45 test rows takes 14, 18 and 13 flowers of the three species. A stratified draw,
# the default, takes 15 of each. Both have the rows that scikit-learn draws for the same seed.
task: classify
description: Do the test rows hold each class in its true share?
data: iris
split: {test_size: 0.3, seed: 1}
plots: [confusion]
variants:
  stratified:
    require:
      - classes.setosa.rows = 15
      - classes.versicolor.rows = 15
      - examples[0].row = 149  # the first rows drawn
      - examples[1].row = 6
      - examples[2].row = 7
      - examples[3].row = 107
      - examples[4].row = 76
  plain:
    split: {stratify: false}
    require: [classes.setosa.rows = 14, classes.versicolor.rows = 18]
