summary: 8 GPUs under two PCIe switches, with P2P inside each, and 2 HCAs of 200 Gb/s
gpus: 8
sm: 89
sockets: 2
gpus_per_switch: 4
hcas: 2
link_rate: 200
