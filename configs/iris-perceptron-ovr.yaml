# Three perceptrons each tell one species from the rest, and the largest sum wins. No line cuts
# versicolor off from both of its neighbours, so the updates never end and the result depends on
# the last rows seen. Look at the range of the scores over the seeds.
task: classify
description: What does a perceptron do when no line separates the classes?
data: {source: iris, features: [petal_length, petal_width]}
split: {test_size: 0.3, seed: 0, stratify: false}  # 105 training rows, 45 test rows
preprocess: {scale: standard}
models:
  - name: perceptron
    params: {learning_rate: 0.1, max_iter: 40, tol: 0, shuffle: true, average: false}
repeats: 5  # the requirements are on the median of these seeds
plots: [scatter, regions, cost]
require:
  - test.errors = 1..25  # the median of 200 seeds is 4 to 6, depending on the seeds
  - status = stopped  # it never converges
  - fitted.epochs = 40
  - history[-1] = 35..65  # updates in the last epoch, of all three perceptrons
