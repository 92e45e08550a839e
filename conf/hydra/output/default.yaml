# @package hydra
run:
  # `output`, or a new folder. The microseconds keep apart runs that start in the same second.
  dir: ${wla.folder:${oc.select:output,null},outputs/${now:%Y-%m-%d_%H-%M-%S_%f}}
sweep:
  dir: ${hydra.run.dir}
  subdir: jobs/${hydra.job.num}
callbacks:
  wla:
    _target_: wla.app.callbacks.Guard
