"""Curves that took no part in the tuning, beside components with a Gaussian process for each."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.special import erf
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import bayeschaos as bc
from common import Array, geometric_mean, rms

RUNS = 40


def servo(x: Array) -> Array:
    """The ringing step response of a loop with a dead time."""
    frequency, damping, gain, delay = x.T[:, :, None]
    time = np.maximum(np.linspace(0, 12, 160) - delay, 0)
    root = np.sqrt(1 - damping**2)
    wave = np.sin(frequency * root * time + np.arccos(damping)) / root
    return gain * (1 - np.exp(-damping * frequency * time) * wave)


def chromatogram(x: Array) -> Array:
    """Two solutes that leave a column at their own times."""
    flow, retention, selectivity, plates, ratio = x.T[:, :, None]
    time = np.linspace(0, 14, 180)
    first, second = (1 + retention) / flow, (1 + retention * selectivity) / flow
    early, late = (np.exp(-plates * (time / at - 1) ** 2 / 2) / at for at in (first, second))
    return early + ratio * late


def breakthrough(x: Array) -> Array:
    """A decaying tracer, fed for a while, at the end of a porous bed."""
    speed, dispersion, duration, decay = x.T[:, :, None]
    time = np.linspace(0.02, 5, 140)

    def arrived(since: Array) -> Array:
        since = np.maximum(since, 1e-9)
        return (1 - erf((1 - speed * since) / np.sqrt(4 * dispersion * since))) / 2

    return (arrived(time) - arrived(time - duration)) * np.exp(-decay * time)


def pellet(x: Array) -> Array:
    """The concentration across a catalyst slab, with a layer at one face that thins."""
    modulus, film, feed = x.T[:, :, None]
    depth = np.linspace(0, 1, 100)
    return feed * np.cosh(modulus * depth) / (np.cosh(modulus) + modulus / film * np.sinh(modulus))


CASES: dict[Callable[[Array], Array], list[tuple[float, float]]] = {
    servo: [(2, 4), (0.06, 0.25), (0.8, 1.2), (0.3, 1.5)],
    chromatogram: [(0.8, 1.2), (2, 3), (1.6, 2.6), (150, 400), (0.6, 1.6)],
    breakthrough: [(0.6, 1.4), (0.002, 0.01), (0.6, 1.8), (0, 0.3)],
    pellet: [(2, 25), (5, 50), (0.8, 1.2)],
}


def by_hand(x: Array, y: Array, unseen: Array) -> Array:
    """The components that hold 99.9% of the variance, twelve at most, each a Matern process."""
    scores, sizes, shapes = np.linalg.svd(y - y.mean(0), full_matrices=False)
    count = min(12, 1 + int(np.searchsorted(np.cumsum(sizes**2) / np.sum(sizes**2), 0.999)))
    matern = kernels.Matern(np.full(x.shape[1], 3.0), (0.05, 1e4), nu=2.5)
    kernel = kernels.ConstantKernel(1, (1e-2, 1e6)) * matern + kernels.WhiteKernel(1e-4, (1e-10, 1))
    process = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=1, random_state=0
    )
    runs, points = ((each - x.mean(0)) / x.std(0) for each in (x, unseen))
    with warnings.catch_warnings(action="ignore"):
        guesses = [process.fit(runs, score).predict(points) for score in scores.T[:count]]
    return y.mean(0) + (np.transpose(guesses) * sizes[:count]) @ shapes[:count]


def trial(function: Callable[[Array], Array], seed: int) -> tuple[float, ...]:
    inputs = bc.Inputs({f"x{i}": bc.Uniform(*ends) for i, ends in enumerate(CASES[function])})
    x, unseen = inputs.sample(RUNS, seed), inputs.sample(500, 99)
    y, truth = function(x), function(unseen)
    found, spread = bc.fit(inputs, x, y, seed=seed).predict(unseen), rms(truth - truth.mean(0))
    held = [
        np.average(((low <= truth) & (truth <= high)).mean(0), weights=truth.var(0))
        for low, high in map(found.interval, (0.95, 0.5))
    ]
    return rms(found.value - truth) / spread, rms(by_hand(x, y, unseen) - truth) / spread, *held


def main() -> None:
    ratios = []
    for function in CASES:
        ours, theirs, wide, narrow = np.median([trial(function, seed) for seed in range(3)], axis=0)
        ratios.append(ours / theirs)
        print(
            f"{function.__name__:14} error {ours:.4f}, by hand {theirs:.4f}, "
            f"ratio {ratios[-1]:.2f}; 95% intervals hold {wide:.2f}, and 50% ones {narrow:.2f}"
        )
    print(f"geometric mean of the ratios {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
