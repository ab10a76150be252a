# Sizes have an order, so they become 1, 2 and 3. Colours have none, and numbering them would invent
# one, so each gets a column of its own that holds 0 or 1. The class labels are numbered from 0 in
# sorted order.
task: prepare
description: How does text become numbers that a model can use?
data:
  table:
    - [colour, size, price, label]
    - [green, M, 10.1, class1]
    - [red, L, 13.5, class2]
    - [blue, XL, 15.3, class1]
preprocess: {scale: none}
variants:
  features:
    data:
      target: label
      features: [size, price, colour]
      ordinal:
        size: {M: 1, L: 2, XL: 3}
    preprocess: {encode: one-hot}
    require:  # size, price, blue, green, red
      - preview.encoded.train[0] = [1, 10.1, 0, 1, 0]
      - preview.encoded.train[1] = [2, 13.5, 0, 0, 1]
      - preview.encoded.train[2] = [3, 15.3, 1, 0, 0]
  labels:  # only to show the numbers; a classifier numbers its labels by itself
    data: {features: [label]}
    preprocess: {encode: ordinal}
    require:
      - preview.encoded.train[0].label = 0
      - preview.encoded.train[1].label = 1
      - preview.encoded.train[2].label = 0
