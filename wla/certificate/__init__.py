"""From a user's rows to a bound that they can act on."""
