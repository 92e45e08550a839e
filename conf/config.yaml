defaults:
  - _self_
  - dataset: iris
  - filter: auto
  - classifier: 1nn
  - classifier@predictions: null
  - experiment: null

# For interpolations, as in output=runs/${filter.name}.
dataset:
  name: ${hydra:runtime.choices.dataset}
filter:
  name: ${hydra:runtime.choices.filter}
classifier:
  name: ${hydra:runtime.choices.classifier}

predictions: null # A second classifier, whose predictions are bounded through the first.
t: null # Labelled rows in a trial; by default the data set's own size.
w: null # Working rows in a trial; likewise.
delta: 0.1
ties: null # none, shared or independent; by default independent for the paper's filters only.
budget: null # Steps of one search; by default as in worst_likely_bound.
max_fits: null # The most fits of the classifier for one bound; by default 100 for auto.
trials: 1000
seed: 0

splits: 21 # Holdout splits of each data set in the tree experiment.
data_dir: null # A folder of CSV files for the tree experiment.

output: null # By default a new folder under outputs/.
workers: null # Processes; by default every core, once a run proves long.
scheduler: null # The address of a Dask scheduler.
jobs: null # How many jobs a launcher gets; by default at least one a setting and one a core.

hydra:
  mode: ${wla.mode:} # An experiment with sweeps needs no -m, and nor does a launcher.
