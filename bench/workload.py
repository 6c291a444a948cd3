"""The simulator and the runs that every call is timed on. They took no part in tuning the model."""

from collections.abc import Callable

import numpy as np

import bayeschaos as bc
from common import Array

Work = Callable[[], object]


def simulator(x: Array) -> Array:
    """A loss with a soft knee, in which each input matters less than the one before."""
    weights = 0.7 ** np.arange(x.shape[1])
    return np.hypot(0.6, x @ weights - 1.2) + np.sin(2 * x[:, 0] * x[:, 1]) + x**2 @ weights / 3


def slopes(x: Array) -> Array:
    steps = 1e-6 * np.eye(x.shape[1])
    return np.transpose([simulator(x + step) - simulator(x - step) for step in steps]) / 2e-6


def cube(size: int = 8, correlation: float = 0) -> bc.Inputs:
    laws = {f"x{i}": bc.Uniform(0, 1) for i in range(size)}
    return bc.Inputs(laws, correlation + (1 - correlation) * np.eye(size))


def runs(count: int = 100, size: int = 8) -> tuple[Array, Array]:
    return (x := cube(size).sample(count)), simulator(x)


def points(count: int) -> Array:
    return np.random.default_rng(1).random((count, 8))


def fixed_terms() -> bc.Terms:
    return bc.Terms.total_degree(10, 4)
