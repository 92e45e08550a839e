"""From a user's table to a bound that they can act on.

`certify` reads the table and gathers `Findings`. A `Certificate` shows them: `wording` has the
sentences, `record` sets them out, and `terminal`, `page` and `output` give them a format.
"""
