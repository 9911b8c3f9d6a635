#!/usr/bin/env bats
# Stacks from real interpreters, each held to what that interpreter says of itself.

load ../support/common
load ../support/recording

on_each_python() { # FUNCTION, which gets the interpreter
    local pythons=("$BATS_TEST_DIRNAME"/../../build-headers/python-3.*/bin/python)
    [ -x "${pythons[0]}" ] || skip "run ci/setup pythons"
    for python in "${pythons[@]}"; do
        echo "$python"
        rm -rf run
        "$1" "$python"
    done
}

check_stacks() {
    ncclmem record -o run -- "$1" -S "$SUPPORT/python_stacks.py" >expected
    ncclmem show run --format folded | sed -n "s/^PyTorch's allocator;live tensors;//p" | sort >recorded
    [ "$(wc -l <expected)" -gt 100 ]
    sort expected | diff - recorded
}

@test "threads, generators, deep recursion, exec and any text give the interpreter's own stacks" {
    on_each_python check_stacks
}

check_ends() {
    for ending in return return return return sys.exit os._exit; do
        timeout 60 "$BUILD/ncclmem" record --force -o run -- "$1" -S train.py "$ending"
        run -0 ncclmem show run
        says "1 rank of python"
        says "train.py:19"
        never_says "no end"
    done
}

@test "a fork, and an exit while other threads are in mid-call, harm nothing" {
    write_job <<'END'
import _thread, time
start()
def churn(depth):
    return churn(depth - 1) if depth else tensors.tensors_churn(-1)
def churn_in_generator():
    yield churn(3)
_thread.start_new_thread(churn, (60,))
_thread.start_new_thread(next, (churn_in_generator(),))
time.sleep(0.02)
import warnings
warnings.simplefilter("ignore")
if not os.fork():
    new(MIB)
    os._exit(0)
assert os.wait()[1] == 0
time.sleep(0.01)
launch(2)
new(100 * MIB)
sys.argv[1] == "return" or eval(sys.argv[1])(0)
END
    on_each_python check_ends
}

@test "an interpreter that is not known gets no lines, and a note" {
    echo 'void PyGILState_GetThisThreadState(void) {} unsigned long Py_Version = 0x03630000;' >future.c
    "${CC:-cc}" -shared -fPIC future.c -o future.so
    LD_PRELOAD=$PWD/future.so ncclmem record -o run -- "$STANDINS/linked-job"
    run -0 ncclmem show run
    says "There are no lines for linked-job, as it is not CPython 3.10 to 3.14"
    has_row "linked-job 16.0"
}
