# A good classifier for someone with no preference.
_target_: wla.classifiers.auto.AutoClassifier
