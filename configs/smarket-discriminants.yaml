# LDA gives both classes one covariance, so its border is a line. QDA gives each its own. Both learn
# from 2001 to 2004 and are tried on 2005, where QDA is right on 60% of days. One year proves little.
task: classify
description: Do the last two days' returns tell the market's direction?
data: {source: ISLR::Smarket, target: Direction, features: [Lag1, Lag2]}
split: {test_rows: Year >= 2005, time: none}
models:
  - {name: lda, require: ['confusion[0] = [35, 76]', 'confusion[1] = [35, 106]']}
  - {name: qda, require: ['confusion[0] = [30, 81]', 'confusion[1] = [20, 121]']}
