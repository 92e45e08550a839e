"""How many more labels does a bound need? docs/plan.md describes the method.

Where today's labels suffice, `rehearsal` hides some and takes the real bound. Elsewhere `learning`
measures how the classifier improves, and `forecast` feeds that to the bound's arithmetic. `survey`
joins the two. Those take arrays; `plan` reads a table, and `wording` and `output` show the result.
"""
