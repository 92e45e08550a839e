defaults:
  - override /dataset: iris3
delta: 0.2
sweeps:
  - filter=auto w=4,8
  - filter=holdout filter.share=0.5 w=4,8
