_target_: shapes.ring
rows: 500
t: 100
w: 10
