"""Random simulators: whether the intervals of two quantiles hold, and the score of new runs.

The score is the continuous ranked probability score over that of hetgpy, which must be installed.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

import bayeschaos as bc
from common import Array, geometric_mean

LEVELS = [0.05, 0.95]
NEW_RUNS, DRAWS = 1000, 400


def queue(x: Array, random: np.random.Generator) -> Array:
    """The mean wait of 100 customers at one server, whose times have a gamma law."""
    arrivals, service, shape = x.T
    wait, total = np.zeros(len(x)), np.zeros(len(x))
    for _ in range(100):
        wait += random.gamma(shape, service / shape) - random.exponential(1 / arrivals)
        total += np.maximum(wait, 0, out=wait)
    return total / 100


def epidemic(x: Array, random: np.random.Generator) -> Array:
    """How many of 500 people ever fall ill, from 3 at first. Some outbreaks die out early."""
    contact, recovery, immune = x.T
    first = well = np.round(497 * (1 - immune)).astype(int)
    ill = np.full(len(x), 3)
    while ill.any():
        new = random.binomial(well, -np.expm1(-contact * ill / 500))
        well, ill = well - new, ill + new - random.binomial(ill, recovery)
    return np.array(3.0 + first - well)


def skewed(x: Array, random: np.random.Generator) -> Array:
    """A gamma scatter, which grows with one input and is more skewed with another."""
    a, b, c = x.T
    shape = 1 + 8 * c**2
    return np.array(
        np.sin(3 * a) + b * c + (0.1 + 0.5 * b) * (random.gamma(shape) - shape) / shape**0.5
    )


def ranked_score(draws: Array, y: Array) -> float:
    """For (draws, points)."""
    return float(abs(draws - y).mean() - abs(draws - np.roll(draws, 1, axis=0)).mean() / 2)


@dataclass(frozen=True)
class Case:
    run: Callable[[Array, np.random.Generator], Array]
    bounds: list[tuple[float, float]]
    points: int
    repeats: int

    def anywhere(self, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        x = random.uniform(*np.transpose(self.bounds), (count, len(self.bounds)))
        return x, self.run(x, random)

    def peer(self, x: Array, y: Array, new: Array) -> Array:
        from hetgpy import hetGP

        lower, upper = np.transpose(self.bounds)
        model = hetGP()
        model.mleHetGP(X=(x - lower) / (upper - lower), Z=y, covtype="Matern5_2")
        found = model.predict(x=(new - lower) / (upper - lower))
        std = np.sqrt(found["sd2"] + found["nugs"])
        return np.array(np.random.default_rng(0).normal(found["mean"], std, (DRAWS, len(new))))

    def trial(self, truth: Array, seed: int) -> list[float]:
        inputs = bc.Inputs({f"x{k}": bc.Uniform(*ends) for k, ends in enumerate(self.bounds)})
        random = np.random.default_rng(seed)
        x = inputs.sample(self.points, seed).repeat(self.repeats, axis=0)
        y, (new, runs) = self.run(x, random), self.anywhere(NEW_RUNS, random)
        posterior = bc.fit(inputs, x, y, noise="random", seed=seed, threads=1)
        found = posterior.quantile(LEVELS)
        held = [(low <= truth) & (truth <= high) for low, high in map(found.interval, (0.95, 0.5))]
        ours = ranked_score(posterior.simulate(new, DRAWS), runs)
        return [*np.ravel(held), ours / ranked_score(self.peer(x, y, new), runs)]


CASES = [
    Case(queue, [(0.5, 0.9), (0.7, 1.1), (1, 4)], 40, 5),
    Case(epidemic, [(0.3, 0.7), (0.1, 0.25), (0, 0.3)], 40, 5),
    Case(skewed, [(0, 1)] * 3, 100, 2),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(parser.parse_args().seeds)
    with ProcessPoolExecutor() as pool:
        for case in CASES:
            truth = np.quantile(case.anywhere(400_000, np.random.default_rng(1000))[1], LEVELS)
            rows = np.array(list(pool.map(partial(case.trial, truth), seeds)))
            wide, narrow = rows[:, :4].mean(axis=0).reshape(2, 2).round(2)
            print(
                f"{case.run.__name__}: 95% intervals hold {wide}, 50% ones {narrow}; "
                f"{geometric_mean(rows[:, 4]):.3f} of hetgpy's score, "
                f"lower {(rows[:, 4] < 1).sum()} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
