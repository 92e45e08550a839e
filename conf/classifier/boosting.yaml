_target_: sklearn.ensemble.HistGradientBoostingClassifier
max_iter: 30
