# A data set of the UCI repository, downloaded once.
_target_: wla.data.datasets.uci
id: null
label: null # By default the repository's target.
classes: []
ignore: []
keep: []
missing: []
footer: 0 # Every row of a download is data.
