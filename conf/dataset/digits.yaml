# Ten classes of 8 by 8 pixels, each from 0 to 1.
_target_: wla.data.datasets.digits
t: 300
w: 1000
