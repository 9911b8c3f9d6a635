"""What the recorder's tests write their jobs with: the stand-in driver and NCCL, through ctypes."""

import ctypes
import os
import shutil
import subprocess
import sys
import time
from ctypes import byref, c_size_t, c_uint64, c_void_p
from typing import Any, Callable, Optional

MIB = 1 << 20
FLOAT32, BFLOAT16 = 7, 9
STANDINS = os.path.join(os.environ["BUILD"], "tests", "standins")

cuda = ctypes.CDLL("libcuda.so.1")
stream = c_void_p()
kernel = c_void_p()
scratch = c_void_p()


def ok(result: int) -> None:
    assert result == 0, f"error {result}"


def spawn(ranks: int) -> int:
    """Starts that many copies of this job, as torchrun does. Each copy gets its rank."""
    if "RANK" in os.environ:
        return int(os.environ["RANK"])
    copies = [
        subprocess.Popen([sys.executable, *sys.argv],
                         env=dict(os.environ, RANK=str(rank), NCCL_HOSTID=f"host{rank}"))
        for rank in range(ranks)
    ]
    sys.exit(max(abs(copy.wait()) for copy in copies))


def start() -> None:
    """A context of 300 MiB, a kernel of 2, and 2 for the calls' data."""
    ok(cuda.cuDevicePrimaryCtxRetain(byref(c_void_p()), 0))
    ok(cuda.cuStreamCreate(byref(stream), 0))
    ok(cuda.cuModuleLoadData(byref(kernel), b".entry run"))
    scratch.value = torch.allocate(2 * MIB)


def launch(times: int = 1) -> None:
    arguments = (c_void_p * 1)(ctypes.addressof(scratch))
    for _ in range(times):
        ok(cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, None))


def wait_for_reading(host_mib: int = 1) -> None:
    """Returns just after the recorder's thread has written that much host memory, or gives up."""
    path = f"{os.environ['NCCLMEM_RECORD_DIR']}/{os.uname().nodename}-{os.getpid()}.rec"
    for _ in range(300):
        time.sleep(0.01)
        with open(path) as file:
            levels = [line.split() for line in file if line[4:8] == " at " and line.endswith("\n")]
        if levels and int(levels[-1][7]) >= host_mib * MIB:
            return


class Library:
    """Calls the driver from a library of that name, as its own copy of the runtime would."""

    def __init__(self, name: str) -> None:
        os.makedirs(f"lib{os.getpid()}", exist_ok=True)
        self.own = ctypes.CDLL(shutil.copy(f"{STANDINS}/libframework.so", f"lib{os.getpid()}/{name}"))

    def call(self, name: str, *arguments: int) -> int:
        function = c_void_p()
        ok(cuda.cuGetProcAddress_v2(name.encode(), byref(function), 12000, c_uint64(0),
                                    byref(ctypes.c_int())))
        return int(self.own.framework_call(function, (c_uint64 * 5)(*arguments)))

    def make(self, name: str, *arguments: int) -> int:
        made = c_uint64()
        ok(self.call(name, ctypes.addressof(made), *arguments))
        return made.value

    def allocate(self, size: int) -> int:
        return self.make("cuMemAlloc_v2", size)

    def free(self, address: int) -> None:
        ok(self.call("cuMemFree_v2", address))

    def create(self, size: int) -> int:
        on_device = (ctypes.c_int * 8)(1, 0, 1, 0)
        return self.make("cuMemCreate", size, ctypes.addressof(on_device))


torch = Library("libc10_cuda.so")


class Tensor:
    """Tensor(new(size), size) is live until it is dropped."""

    def __init__(self, address: int, size: int) -> None:
        self.address, self.size, self.delete = address, size, tensors.tensor_delete

    def __del__(self) -> None:
        self.delete(self.address, self.size)


tensors = ctypes.CDLL(f"{STANDINS}/libtensors.so")
tensors.tensor_new.restype = c_uint64
for each, count in (("tensor_new", 1), ("tensor_delete", 2), ("tensor_on_cpu", 1),
                    ("tensors_keep", 2), ("tensors_churn", 1), ("tensor_in_backward", 1)):
    getattr(tensors, each).argtypes = [ctypes.c_int64] * count
new = tensors.tensor_new


class UniqueId(ctypes.Structure):
    _fields_ = [("text", ctypes.c_char * 128)]


def load_nccl(release: str = "2.30.7") -> Any:
    folder = f"{os.environ['NCCLMEM_CACHE']}/cu12/{release}/nvidia/nccl/lib"
    return ctypes.CDLL(f"{folder}/libnccl.so.2", os.RTLD_LOCAL)


class Comm:
    def __init__(self, nccl: Any, handle: c_void_p) -> None:
        self.nccl, self.handle = nccl, handle

    def allreduce(self, count: int, kind: int = FLOAT32) -> None:
        ok(self.nccl.ncclAllReduce(scratch, scratch, c_size_t(count), kind, 0, self.handle, stream))

    def transfer(self, count: int, to: list[int], sources: list[int]) -> None:
        ok(self.nccl.ncclGroupStart())
        for function, peers in ((self.nccl.ncclSend, to), (self.nccl.ncclRecv, sources)):
            for peer in peers:
                ok(function(scratch, c_size_t(count), FLOAT32, peer, self.handle, stream))
        ok(self.nccl.ncclGroupEnd())

    def split(self, color: int, key: int) -> "Comm":
        child = c_void_p()
        ok(self.nccl.ncclCommSplit(self.handle, color, key, byref(child), None))
        return Comm(self.nccl, child)

    def destroy(self) -> None:
        ok(self.nccl.ncclCommDestroy(self.handle))


def init(name: str, ranks: int, rank: int, nccl: Optional[Any] = None) -> Comm:
    nccl = nccl or load_nccl()
    handle = c_void_p()
    unique = UniqueId(f"comm-{os.getppid()}-{name}".encode())
    ok(nccl.ncclCommInitRank(byref(handle), ranks, unique, rank))
    return Comm(nccl, handle)


def capture(work: Callable[[], object]) -> c_void_p:
    """Gives the executable, and destroys the graph as PyTorch does."""
    graph, executable = c_void_p(), c_void_p()
    ok(cuda.cuStreamBeginCapture_v2(stream, 1))
    work()
    ok(cuda.cuStreamEndCapture(stream, byref(graph)))
    ok(cuda.cuGraphInstantiateWithFlags(byref(executable), graph, c_uint64(0)))
    ok(cuda.cuGraphDestroy(graph))
    return executable
