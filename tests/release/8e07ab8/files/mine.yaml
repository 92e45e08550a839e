sweeps:
  - dataset=iris3 filter=auto w=4,8
  - dataset=iris3 filter=holdout filter.share=0.5 w=4,8
