"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import qmc

import bayeschaos as bc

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


def ishigami(x: Array) -> Array:
    return np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2


def branin(x: Array) -> Array:
    a, b = x.T
    valley = b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def geometric_mean(ratios: ArrayLike) -> float:
    return float(np.exp(np.mean(np.log(ratios))))


def score(posterior: bc.Posterior, x: Array, y: Array) -> tuple[float, float]:
    """The error on unseen runs, and the share of them inside their 95% intervals."""
    prediction = posterior.predict(x)
    low, high = prediction.interval()
    return rms(prediction.value - y), float(np.mean((low <= y) & (y <= high)))


def reference_points(inputs: bc.Inputs, power: int, copies: int = 1) -> list[Array]:
    """Scrambled Sobol' points, which share nothing with the product's lattices."""
    laws = list(inputs.values()) * copies
    u = qmc.Sobol(len(laws), rng=0).random_base2(power).clip(1e-12, 1 - 1e-12)
    columns = [law.quantile(column) for law, column in zip(laws, u.T, strict=True)]
    return np.hsplit(np.column_stack(columns), copies)


def reference(
    function: Callable[[Array], Array], inputs: bc.Inputs, power: int = 17
) -> tuple[float, float, Array]:
    """The mean, the variance, and by Jansen's formula the total indices."""
    x, other = reference_points(inputs, power, 2)
    y = function(x)
    changes = [function(np.where(row, other, x)) - y for row in np.eye(len(inputs), dtype=bool)]
    return y.mean(), y.var(), np.mean(np.square(changes), axis=1) / (2 * y.var())


def race(*contenders: Callable[[int], object]) -> list[float]:
    """Median seconds. They take turns, so that a busy machine slows all alike."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for repeat in range(REPEATS):
        for times, work in zip(seconds, contenders, strict=True):
            start = time.perf_counter()
            work(repeat)
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in seconds]
