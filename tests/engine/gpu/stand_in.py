"""A stand-in for CUDA that runs kernels as plain Python, one thread at a time.

Threads take turns in random order at every barrier and atomic operation, and every index is
checked. That tests a kernel's logic, but neither its compilation nor a real card's memory.
"""

import itertools
import random
import re
from types import SimpleNamespace

import numpy as np
from greenlet import getcurrent, greenlet

WARP = 32
_turns = random.Random(0)


class DeviceArray(np.ndarray):
    """Refuses a negative index, which NumPy would wrap around."""

    def __getitem__(self, index):
        assert isinstance(index, slice) or _is_not_negative(index)
        return super().__getitem__(index)

    def __setitem__(self, index, value):
        assert _is_not_negative(index)
        super().__setitem__(index, value)

    def copy_to_host(self, out=None):
        if out is not None:
            np.copyto(out, self)
        return np.array(self)

    def copy_to_device(self, values):
        np.copyto(self, values)


def _is_not_negative(index):
    return (min(index) if isinstance(index, tuple) else index) >= 0


def _uninitialized(shape, dtype, alignment=None):
    return np.full(shape, np.nan if np.dtype(dtype).kind == "f" else -(2**30), dtype)


class Kernel:
    def __init__(self, function):
        self._function = function

    def __getitem__(self, configuration):
        grid, threads = configuration
        across, down = grid if isinstance(grid, tuple) else (grid, 1)
        assert min(across, down) > 0

        def launch(*arguments):
            cuda.launches.append(self._function)
            places = list(itertools.product(range(across), range(down)))
            _turns.shuffle(places)
            for x, y in places:
                cuda.blockIdx, cuda.gridDim = SimpleNamespace(x=x, y=y), SimpleNamespace(y=down)
                _run_block(lambda: self._function(*arguments), threads)

        return launch


def _run_block(body, count):
    threads, cuda.block_size, cuda.shared_arrays = [greenlet(body) for _ in range(count)], count, {}
    for number, thread in enumerate(threads):
        thread.x, thread.n_shared, thread.is_started = number, 0, False
    ready, waiting = [(thread, None) for thread in threads], {}
    while ready:
        thread, answer = ready.pop(_turns.randrange(len(ready)))
        cuda.threadIdx = thread
        request = thread.switch(answer) if thread.is_started else thread.switch()
        thread.is_started = True
        if thread.dead:
            continue
        size, value = request
        party = waiting.setdefault((size, thread.x // size), {})
        party[thread] = value
        if len(party) == size:
            del waiting[size, thread.x // size]
            votes = sum(bool(value) << member.x % size for member, value in party.items())
            ready += [(member, votes) for member in party]
    assert not waiting, "some threads never reached a barrier"


def _meet(size, value=False):
    """Wait for the others in a party of this size, and return a bit for each one's value."""
    return getcurrent().parent.switch((size, value))


def _atomic(combine):
    def apply(array, index, value):
        _meet(1)
        before = array[index]
        array[index] = combine(before, value)
        return before

    return apply


def _shared_array(shape, dtype, alignment=None):
    cuda.threadIdx.n_shared += 1
    made = _uninitialized(shape, dtype).view(DeviceArray)
    return cuda.shared_arrays.setdefault(cuda.threadIdx.n_shared, made)


def _load(array, at, count, alignment):
    assert at >= 0
    assert at * array.itemsize % alignment == 0
    x, y, z, w = np.asarray(array)[at : at + count]
    return SimpleNamespace(x=x, y=y, z=z, w=w)


def _bytes(word):
    return int(word).to_bytes(4, "little", signed=True)


def _add_differences(x, y, total):
    return int(total) + sum(abs(a - b) for a, b in zip(_bytes(x), _bytes(y), strict=True))


def _funnel_shift(low, high, count):
    joined = int.from_bytes(_bytes(low) + _bytes(high), "little") << int(count) % 32
    return int.from_bytes((joined >> 32 & 0xFFFFFFFF).to_bytes(4, "little"), "little", signed=True)


#: As NVIDIA's manual of PTX defines them.
INSTRUCTIONS = {"vabsdiff4.u32.u32.u32.add": _add_differences, "shf.l.wrap.b32": _funnel_shift}

cuda = SimpleNamespace(
    launches=[],
    jit=lambda device=False, **_: (lambda function: function) if device else Kernel,
    is_available=lambda: True,
    to_device=lambda values: np.array(values, order="C").view(DeviceArray),
    device_array=lambda shape, dtype: _uninitialized(shape, dtype).view(DeviceArray),
    current_context=lambda: SimpleNamespace(get_memory_info=lambda: SimpleNamespace(free=2**26)),
    grid=lambda _: cuda.blockIdx.x * cuda.block_size + cuda.threadIdx.x,
    local=SimpleNamespace(array=_uninitialized),
    shared=SimpleNamespace(array=_shared_array),
    vector=SimpleNamespace(load=_load),
    intrin=SimpleNamespace(define=lambda text: INSTRUCTIONS[re.search(r'asm "(\S+)', text)[1]]),
    atomic=SimpleNamespace(add=_atomic(np.add), min=_atomic(min)),
    syncwarp=lambda: _meet(WARP),
    any_sync=lambda lanes, value: _meet(WARP, value) != 0,
    ballot_sync=lambda lanes, value: _meet(WARP, value),
    syncthreads_or=lambda value: _meet(cuda.block_size, value) != 0,
    ffs=lambda bits: (int(bits) & -int(bits)).bit_length(),
    popc=lambda bits: int(bits).bit_count(),
    libdevice=SimpleNamespace(
        dadd_rn=np.add,
        float_as_int=lambda value: np.float32(value).view(np.int32),
        int_as_float=lambda bits: np.int32(bits).view(np.float32),
    ),
)

#: What to put in ``sys.modules``.
MODULES = {
    "numba_cuda_mlir": SimpleNamespace(cuda=cuda, __spec__=SimpleNamespace()),
    "numba_cuda_mlir.cuda.experimental": SimpleNamespace(consteval=lambda values: values),
}
