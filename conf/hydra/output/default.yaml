# @package hydra
# The microseconds keep apart runs that start in the same second.
run:
  dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}
sweep:
  dir: ${hydra.run.dir}
  subdir: jobs/${hydra.job.num}
