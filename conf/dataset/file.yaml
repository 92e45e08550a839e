# The labelled rows of a file; docs/files.md lists the formats.
_target_: wla.data.datasets.file
path: null
label: null # By default the last column.
classes: []
ignore: []
keep: []
missing: []
header: true
footer: null
sheet: null
encoding: null
decimal: null
