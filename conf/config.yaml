defaults:
  - dataset: iris
  - filter: auto
  - classifier: 1nn
  - _self_

predictions: null # A second classifier, whose predictions are bounded through the first.
t: null # Labelled rows in a trial; by default the data set's own size.
w: null # Working rows in a trial; likewise.
delta: 0.1
ties: null # none, shared or independent; by default independent for the paper's filters only.
budget: null # Steps of one search; by default as in worst_likely_bound.
max_fits: null # The most fits of the classifier for one bound; likewise.
trials: 1000
seed: 0

splits: 21 # Holdout splits of each data set in the tree experiment.
data_dir: null # A folder of CSV files for the tree experiment.

output: null # By default a new folder under outputs/.
workers: null # Processes; by default every core, once a run proves long.
scheduler: null # The address of a Dask scheduler.
jobs: null # How many jobs a launcher gets; by default at least one a setting and one a core.
