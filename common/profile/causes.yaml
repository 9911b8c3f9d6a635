# How the names of NCCL's and NVSHMEM's functions give a cause. A "*" stands for anything. The causes
# are the words of profile.h.

# Features that allocate through the rest of NCCL, so count wherever they are among the callers.
features:
  "ncclCe*": copy_engines
  "ncclRma*": rma
  "ncclGin*": gin
  "ncclCommMemResume*": suspension
  "ncclCommMemSuspend*": suspension
  "*ncclCommResume": suspension
  "*ncclCommSuspend": suspension
  "*ncclCommRegister": registration
  "ncclRegister*": registration
  "*RegisterBuffer*": registration
  "*ProxyRegister": registration

# Copy engines, RMA and GIN are built on windows, so these count only without one.
windows:
  "*ncclCommWindowRegister": windows
  "ncclDevr*": windows
  "ncclSym*": windows
  "ncclCommSymmetric*": windows
  "symMemory*": windows
  "symWindow*": windows

# With none of those, the innermost caller that is here gives the cause.
callers:
  "init*Channel": channels
  "devCommSetup": channels
  "commAlloc": channels
  "ncclCommInitRankDev": channels
  "*ProxySetup": transport
  "*ProxyConnect": transport
  "shared*BuffersInit": transport
  "p2p*": transport
  "shm*": transport
  "*Nvls*": transport
  "nvls*": transport
  "ncclProxyService": transport
  "ncclTransport*": transport
  "uploadWork": graph_work
  "ncclLaunchKernelBefore*": graph_work

  "*symmetric_heap*": symmetric_heap
  "nvshmemi_proxy*": transport

# These allocate for anyone, or are the CUDA runtime's, which the libraries link statically.
wrappers: ["cuda*", "__cuda*", "libcudart*", "ncclCuda*", "ncclCuMem*", "ncclP2pAllocate*", "std::*"]

# Why a cause takes what it does.
meanings:
  code: The driver loads the library's kernels once per process.
  printf: The driver takes this once per process, for the first kernels that can print or assert.
    PyTorch's can, so its jobs pay it with any NCCL.
  stack: The first launch of a kernel with a larger stack makes the driver reserve that for every
    thread that the GPU can run, once per process.
  channels: Each channel has a few small arrays, and cuMem rounds each up to 2 MiB.
  transport: Each channel has buffers for each peer and direction.
  graph_work: A captured call keeps its description on the GPU, which cuMem rounds up to 2 MiB.
    Destroying the graph does not free that at once.
