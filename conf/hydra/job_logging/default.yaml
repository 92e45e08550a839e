# wla prints its results and logs nothing. Hydra's default would add the chatter of libraries.
version: 1
root: null
disable_existing_loggers: false
