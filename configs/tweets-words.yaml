# One account posted from two phones, and the text alone tells which. Each word becomes a column of
# TF-IDF weights. Links ("https") speak most for the iPhone. Naive Bayes takes the words of one
# link for separate evidence, and does worse.
task: classify
description: Can its words tell which phone a tweet was sent from?
data:
  source: dslabs::trump_tweets
  target: source
  classes: [Twitter for Android, Twitter for iPhone]
  features: [text]
  text: [text]
split: {test_size: 0.3, time: none}
models:
  - {name: logistic, params: {C: 1}, require: [test.f1 = 0.8207 +- 0.003]}
  - {name: naive-bayes, params: {alpha: 1}, require: [test.f1 = 0.7918 +- 0.003]}
