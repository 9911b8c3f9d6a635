summary: 4 H100 linked directly, each with an HCA of 400 Gb/s
gpus: 4
sm: 90
memory: 81079M
nvlink: direct
links: 18
sockets: 2
pcie: 5
gpus_per_switch: 1
hcas: 4
link_rate: 400
