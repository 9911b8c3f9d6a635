summary: 8 A100 of 80 GB on NVSwitch, with 8 HCAs of 200 Gb/s
gpus: 8
sm: 80
memory: 81050M
nvlink: switch
links: 12
cpu: amd
sockets: 2
pcie: 4
gpus_per_switch: 2
hcas: 8
link_rate: 200
