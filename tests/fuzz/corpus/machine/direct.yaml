gpus: 4
sm: 80
nvlink: direct # or pairs
links: 12
