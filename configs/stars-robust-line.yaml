# Four giant stars are cool and very bright, and they tip the least-squares line the wrong way. RANSAC
# keeps the line that most rows agree with, and finds that hotter stars are brighter. Its slope runs from
# 1 to 4.4 with the seed, so it takes many seeds to fix the median.
task: regress
description: Can four rows reverse a slope?
data: {source: robustbase::starsCYG, target: log.light}
cv: 0
models:
  - {name: linear, require: ['fitted.coefficients["log.Te"] = -0.413304 +- 1e-6']}
  - {name: ransac, repeats: 999, require: ['fitted.coefficients["log.Te"] = 3.2..4.4']}
