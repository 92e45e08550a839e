# Congressional votes, with a 0/1 column for each of yes, no and unknown.
_target_: wla.data.datasets.votes
t: 100
w: 100
