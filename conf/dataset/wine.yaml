# Three cultivars, standardised.
_target_: wla.data.datasets.wine
t: 60
w: 10
