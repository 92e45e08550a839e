"""The Hydra application: from a command's arguments to a study, and from there to its report.

Hydra would compose and run one job for each combination in a sweep. A study's conditions share
their trials and number hundreds, so they are composed together here, and run as one study:

    flags, overrides   read the arguments
    sources            finds the config files, and has Hydra compose them
    command            holds Hydra's own settings, and resolves interpolations
    sweeps, components give the configuration of each condition
    assemble           builds the study from those
    run, launch, show  run it, hand it to a launcher, or print its configuration

Hydra has no public way in at this level, so these modules use its internals, as of version 1.3.
"""
