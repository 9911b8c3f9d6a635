summary: 8 H100 on NVSwitch, each with an HCA of 400 Gb/s
gpus: 8
sm: 90
memory: 81079M
nvlink: switch
links: 18
# Not certain: it fits one public report. NCCL rounds its NVLS buffers up to it until 2.25.
multicast_granularity: 512M
sockets: 2
pcie: 5
gpus_per_switch: 1
hcas: 8
link_rate: 400
