# Each tree grows on its own bootstrap sample and tries one random feature at each node, and the
# forest averages their probabilities. On so easy a problem more trees hardly change the typical
# score, but they narrow its range over the seeds.
task: classify
description: What do more trees add to a random forest?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:
  - name: forest
    params: {criterion: entropy, max_features: sqrt}
    sweep: {n_estimators: [2, 5, 10]}
repeats: 15  # the requirements are on the median of these seeds
plots: [regions, probabilities]
# Single seeds make 0 to 6 errors with two trees, and 0 to 4 with more. With 5 or 10 trees nearly
# half make fewer than 2, so the median is 1 or 2 by chance.
require:
  - models["forest n_estimators=2"].test.errors = 1..3
  - models["forest n_estimators=5"].test.errors = 1..2
  - models["forest n_estimators=10"].test.errors = 1..2
