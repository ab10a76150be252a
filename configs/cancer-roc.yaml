# Lowering the threshold catches more cancers and raises more false alarms, and the ROC curve traces
# that trade. Two weak features give an area of 0.75. Ten folds make each curve rougher but leave
# the mean alone, while all thirty features push it into the corner.
task: classify
description: How do caught cancers trade against false alarms?
data: {source: cancer, target: diagnosis}
positive: malignant
split: {test_size: 0.2, seed: 0, stratify: false}  # 455 training rows, 114 test rows
preprocess: {scale: standard, reduce: 2}  # two principal components
cv: {folds: 3, shuffle: false}  # stratified, on the training rows
metric: auc
models:
  - name: logistic
    params: {C: 100, multi_class: ovr, penalize_bias: true}
plots: [roc-folds]  # the mean curve is interpolated at 100 even false-positive rates
variants:
  3-folds:
    data: {features: [mean_smoothness, smoothness_error]}
    require:
      - folds.auc = [0.75, 0.79, 0.71] +- 0.01
      - roc.cv.mean = 0.75 +- 0.01
  10-folds:
    data: {features: [mean_smoothness, smoothness_error]}
    cv: {folds: 10}
    require: [roc.cv.mean = 0.750 +- 0.005]
  all-columns:
    require: [roc.cv.mean = 0.984 +- 0.005]
