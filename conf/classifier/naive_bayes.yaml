# scikit-learn's GaussianNB, which here takes sparse rows too.
_target_: wla.classifiers.adapted.NaiveBayes
