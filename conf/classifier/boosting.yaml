# scikit-learn's HistGradientBoostingClassifier, which here takes sparse rows too.
_target_: wla.classifiers.adapted.Boosting
max_iter: 30
min_samples_leaf: null # 20, or less on few rows.
