dataset:
  _name_: iris
  _target_: wla.data.datasets.iris
  t: 40
  w: 4
filter:
  _name_: loo
  _target_: wla.filters.Loo
classifier:
  _name_: 1nn
  _target_: null
predictions: null
t: null
w: null
delta: 0.1
ties: null
budget: null
max_fits: null
trials: 50
seed: 0
splits: 21
data_dir: null
output: null
workers: null
scheduler: null
jobs: null
sweeps:
- filter:
    _name_: loo
    _target_: wla.filters.Loo
- filter:
    _name_: double
    _target_: wla.filters.Double
