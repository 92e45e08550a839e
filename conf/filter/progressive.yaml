_target_: wla.filters.Progressive
stages: 6
