"""How many more labels does a bound need? docs/plan.md describes the method.

Where the labelled rows suffice, `rehearsal` hides some labels and takes the real bound. Elsewhere
`learning` measures how the classifier improves, and `forecast` feeds that to the bound's
arithmetic. `plan` joins the two, and `wording` and `figure` show the result.
"""
