summary: 2 GPUs on one CPU's PCIe, with no P2P, and an HCA of 100 Gb/s
gpus: 2
sm: 89
p2p: false
hcas: 1
link_rate: 100
gpudirect: false
