_target_: wla.filters.Progressive
