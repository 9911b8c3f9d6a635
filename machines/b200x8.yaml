summary: 8 B200 on NVSwitch, each with an HCA of 400 Gb/s
gpus: 8
sm: 100
memory: 182630M
nvlink: switch
links: 18
sockets: 2
pcie: 5
gpus_per_switch: 1
hcas: 8
link_rate: 400
