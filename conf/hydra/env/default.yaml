# @package _global_
# Hydra reads this for any primary config, so a saved one or a user's gets these settings too.
defaults:
  - override /hydra/sweeper: study

hydra:
  job:
    name: wla
