"""Compile the screens' kernels for an H100, which needs no card."""

import numpy as np

from simnet.similarity import screens


def print_ptx():
    from numba_cuda_mlir import compiler, tools

    tools.get_gpu_compute_capability = lambda as_type=str: "sm_90a" if as_type is str else (9, 0)
    from simnet.engine.gpu import byte_kernels, cuda

    floats, grid = np.empty(1, np.float32), np.empty((1, 1), np.float32)
    words, pairs, one = np.empty(1, np.int32), np.empty((1, 1), np.int32), np.float32(1)
    counters, entries = np.empty(1, np.int64), np.empty((1, 1), np.int64)
    tiles, constants = (floats, floats, pairs, words, grid, grid), (one,) * 4
    lists = (pairs, counters, entries, floats, floats, pairs, one, 1, True)
    launch = (tiles, tiles, 1, one, constants, lists, (0, words, 0, True))
    on_l1 = (screens.COINCIDENCE, screens.INTERIORITY, screens.BRAY_CURTIS, screens.MANHATTAN)
    for kernel, arguments in [
        (byte_kernels.round_rows, (tiles, 1, grid, one)),
        (byte_kernels.summarize, (tiles,)),
        (byte_kernels.settle_limits, (lists,)),
        *((byte_kernels.byte_kernel(screen), launch) for screen in on_l1),
        (cuda.screen_kernel(on_l1[0], False), (floats, floats, 1, pairs, constants, lists)),
    ]:
        print(compiler.compile_for(kernel, *arguments).metadata["ptx"])
