# Breast Cancer Wisconsin (Diagnostic), standardised.
_target_: wla.data.datasets.breast_cancer
t: 100
w: 10
