"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
REPEATS = 9
BOREHOLE = {
    "well_radius": (0.05, 0.15),
    "radius": (100, 5e4),
    "upper_transmissivity": (63070, 115600),
    "upper_head": (990, 1110),
    "lower_transmissivity": (63.1, 116),
    "lower_head": (700, 820),
    "length": (1120, 1680),
    "conductivity": (9855, 12045),
}


def borehole(x: Array) -> Array:
    rw, r, tu, hu, tl, hl, length, kw = x.T
    log = np.log(r / rw)
    return 2 * np.pi * tu * (hu - hl) / (log * (1 + 2 * length * tu / (log * rw**2 * kw) + tu / tl))


def race(*contenders: Callable[[int], object]) -> list[float]:
    """Median seconds. They take turns, so that a busy machine slows all alike."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for repeat in range(REPEATS):
        for times, work in zip(seconds, contenders, strict=True):
            start = time.perf_counter()
            work(repeat)
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in seconds]
