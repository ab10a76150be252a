# Each question cuts one feature at one value, so the regions are boxes. The first cut splits off
# setosa, and the second nearly separates the other two. Depth 3 is best on the test rows: the
# deeper tree spends its extra questions on single flowers.
task: classify
description: How deep should a decision tree grow?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:  # cuts lie midway between two values, and a row goes left when it is <= the cut
  - name: tree
    params: {criterion: gini}
    sweep: {max_depth: [2, 3, 5]}
    require:  # of all three trees
      - fitted.root.counts = [34, 32, 39]
      - fitted.root.impurity = 0.6643 +- 0.0001
      # A width of 0.75 cm and a length of 2.35 cm split off the same flowers. The seed picks one.
      - fitted.root.left.counts = [34, 0, 0]
      - fitted.root.right.counts = [0, 32, 39]
      - fitted.root.right.impurity = 0.4951 +- 0.0001
      - fitted.root.right.feature = petal_length
      - fitted.root.right.threshold = 4.95 +- 0.01
      - fitted.root.right.scaled_threshold = 0.6244 +- 0.0001
      - fitted.root.right.left.counts = [0, 31, 3]
      - fitted.root.right.left.impurity = 0.1609 +- 0.0001
      - fitted.root.right.right.counts = [0, 1, 36]
      - fitted.root.right.right.impurity = 0.0526 +- 0.0001
plots: [regions, probabilities, tree]  # tree also writes Graphviz files
require:
  - models["tree max_depth=2"].test.errors = 4
  - models["tree max_depth=3"].test.errors = 1
  - models["tree max_depth=5"].test.errors = 2
