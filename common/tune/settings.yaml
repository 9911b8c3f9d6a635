# The settings that `ncclmem tune` knows. `--table FILE` takes a list of your own, with these keys:
#
#   name               the variable. One that starts with NVSHMEM_ is for bench_nvshmem only
#   try                a value or a list. With none, it is only ever taken away
#   risk               what it may cost; needed with `try`
#   releases           the NCCL releases that understand it
#   transports, steps  try it only where a case has one of these
#   drastic            never advise it unless its speed was measured
#   untimed            it can slow other calls than the timed all-reduce, so no bandwidth is shown
#   with_others        try it on top of the winners, even if it saves nothing alone

- name: NCCL_CUMEM_ENABLE
  releases: 2.19..
  try: 0
  risk: multi-node NVLink and buffer registration need cuMem; from 2.22, connections are no longer lazy

- name: NCCL_GRAPH_MIXING_SUPPORT
  steps: capture
  try: 0
  untimed: true
  risk: >-
    WRONG RESULTS OR A HANG, not just lost speed, unless your job never calls NCCL outside a graph while
    a graph of that communicator is queued or running, even on the same stream, and never runs two such
    graphs at once. These cases do neither, so they prove nothing of your job

- name: NCCL_MAX_CTAS
  releases: 2.17..
  try: [8, 4]
  risk: fewer channels can cut the bandwidth of large messages, and leave HCAs unused

- name: NCCL_MAX_NCHANNELS
  try: 4
  risk: fewer channels can cut the bandwidth of large messages, and leave HCAs unused

- name: NCCL_BUFFSIZE
  try: 1048576
  risk: a shorter pipeline can slow large messages, most of all over a network

# A multiple of 16,384. Before 2.22.3, a full chunk overruns its slot in a buffer of any other size.
- name: NCCL_LL128_BUFFSIZE
  try: 622592
  untimed: true
  risk: messages of middling size, which use the LL128 protocol, can slow down

- name: NCCL_MAX_P2P_NCHANNELS
  try: 2
  untimed: true
  risk: send, receive and all-to-all get less bandwidth

- name: NCCL_COMM_SPLIT_SHARE_RESOURCES
  releases: 2.18..
  steps: split
  try: 1
  risk: a communicator and its splits must never be used at the same time

- name: NCCL_WORK_FIFO_DEPTH
  releases: ..2.21
  try: 4096
  untimed: true
  risk: the host waits sooner when it runs far ahead of the GPU

- name: NCCL_NVLS_ENABLE
  releases: 2.17..
  transports: NVLS
  try: 0
  risk: all-reduce no longer runs inside the NVLink switch, so large ones slow down

- name: NCCL_NVLS_NCHANNELS
  releases: 2.17..
  transports: NVLS
  try: 8
  risk: NVLS gets less bandwidth

- name: NCCL_NVLS_CHUNKSIZE
  releases: 2.21..
  transports: NVLS
  try: 65536
  risk: large collectives that use NVLS can slow down

- name: NCCL_WIN_ENABLE
  releases: 2.27..
  transports: P2P
  try: 0
  untimed: true
  risk: windows of symmetric memory, and the faster kernels that use them, are turned off

- name: NCCL_P2P_MAX_PEERS
  releases: 2.30..
  transports: NET/IB
  try: 2
  untimed: true
  risk: sends and receives are tuned for two peers at a time, so all-to-all can slow down

- name: NCCL_P2P_NET_CHUNKSIZE
  transports: NET/IB
  try: 65536
  untimed: true
  risk: large sends and receives between nodes can slow down

- name: NCCL_PXN_DISABLE
  transports: NET/IB
  try: 1
  untimed: true
  risk: no GPU relays for another, so all-to-all between nodes can slow down, and traffic can cross rails

- name: NCCL_NET_GDR_LEVEL
  transports: NET/IB
  try: LOC
  drastic: true
  risk: all traffic goes through host memory, which is much slower

- name: NVSHMEM_DISABLE_NCCL
  try: 1
  risk: collectives called from the host use NVSHMEM's own code, which is slower for large messages

- name: NVSHMEM_CUMEM_GRANULARITY
  try: 2097152
  risk: the heap grows in many more pieces, so large allocations take longer

- name: NVSHMEM_MAX_TEAMS
  try: 7
  with_others: true
  risk: a program that makes teams of its own fails. With NVLS, NVSHMEM raises the number again

# These are only ever tried without, where a user has them.
- name: NCCL_MIN_NCHANNELS
- name: NCCL_MIN_CTAS
- name: NCCL_MIN_P2P_NCHANNELS
- name: NCCL_NCHANNELS_PER_NET_PEER
- name: NCCL_LL_BUFFSIZE
- name: NCCL_P2P_NVL_CHUNKSIZE
- name: NCCL_P2P_PCI_CHUNKSIZE
- name: NCCL_NET_SHARED_BUFFERS
- name: NCCL_ALLOC_P2P_NET_LL_BUFFERS
- name: NCCL_RUNTIME_CONNECT
- name: NCCL_SET_STACK_SIZE
- name: NCCL_WORK_FIFO_BYTES
- name: NCCL_WORK_ARGS_BYTES
- name: NCCL_GDRCOPY_ENABLE
- name: NCCL_IB_QPS_PER_CONNECTION
- name: NVSHMEM_SYMMETRIC_SIZE
- name: NVSHMEM_DISABLE_CUDA_VMM
