# Car Evaluation, with a 0/1 column for each value.
_target_: wla.data.datasets.car
t: 300
w: 1000
