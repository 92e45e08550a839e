_target_: hydra_plugins.wla_sweeper.StudySweeper
max_batch_size: null # The most jobs that a launcher gets at a time.
params: null
