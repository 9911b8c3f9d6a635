summary: AWS's p5, of 8 H100 on NVSwitch, with the settings of its network plugin
gpus: 8
sm: 90
memory: 81079M
nvlink: switch
links: 18
cpu: amd
sockets: 2
pcie: 5
gpus_per_switch: 1
# The plugin joins the four EFA devices beside each GPU into one.
hcas: 8
link_rate: 400
# From platform-aws.cpp in aws-ofi-nccl.
env:
  NCCL_BUFFSIZE: 8388608
  NCCL_NVLS_CHUNKSIZE: 524288
  NCCL_NVLSTREE_MAX_CHUNKSIZE: 524288
  NCCL_P2P_NET_CHUNKSIZE: 524288
