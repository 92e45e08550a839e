# King and rook against king and pawn, with a 0/1 column for each value.
_target_: wla.data.datasets.krkp
t: 300
w: 2000
