# The step jumps at zero and is flat elsewhere, so it has no slope to learn from. The sigmoid and
# tanh are smooth versions of it. Raise the gain and watch them sharpen into steps.
task: plot
description: How does a neuron turn its net input into an output?
function:
  name: activations  # step (1 when u >= 0), A / (1 + exp(-gu)) and A tanh(gu)
  params: {amplitude: 1, gain: 1}  # A and g
  at: [-1, 0, 1]
plots: [function]
require:
  - values[2].step = 1
  - values[2].sigmoid = 0.731059 +- 1e-6
  - values[2].tanh = 0.761594 +- 1e-6
