# The labelled rows of a CSV, TSV, ARFF or xlsx file.
_target_: wla.data.datasets.file
path: null
label: null # By default the last column.
classes: []
ignore: []
keep: []
header: true
footer: null
sheet: null
encoding: null
decimal: null
