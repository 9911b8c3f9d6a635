summary: 4 GPUs on two CPUs' PCIe, with no P2P, and an HCA of 100 Gb/s
gpus: 4
sm: 89
sockets: 2
p2p: false
hcas: 1
link_rate: 100
gpudirect: false
