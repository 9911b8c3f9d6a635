summary: every key
gpus: 4
sm: 90
nvlink: switch
links: 18
nvls: true
multicast_granularity: 32M
cpu: amd
sockets: 2
pcie: 5
gpus_per_switch: 2
p2p: true
hcas: 6
link_rate: 400
gpudirect: false
