# Standard output is for results, so a launcher's list of its jobs is left out.
version: 1
root: null
disable_existing_loggers: false
