# Each digit is 64 pixels, all in one unit, so they are not scaled. Trustworthiness is 1 if the five
# rows nearest to each on the map are its five nearest in pixels too. Try -p perplexity=2.
task: reduce
description: Can a flat map keep each handwritten digit beside those most like it?
data: digits
preprocess: {scale: none}
models: [tsne]
require:
  - train.trustworthiness >= 0.99
  - train.kl_divergence = 0.76 +- 0.04
