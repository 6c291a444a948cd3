"""Median regret under limits, beside BoTorch's from the same first runs. Needs `botorch`."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

import bayeschaos as bc
from botorch_search import botorch_runs
from common import Array


def islands(a: Array, b: Array) -> Sequence[Array]:
    """Gramacy and others (2016). Each function gives its objective, and then what must be <= 0."""
    return a + b, 1.5 - a - 2 * b - np.sin(2 * np.pi * (a**2 - 2 * b)) / 2, a**2 + b**2 - 1.5


def stepped_beam(*sides: Array) -> Sequence[Array]:
    sag = sum(load / side**3 for load, side in zip((61, 37, 19, 7, 1), sides, strict=True))
    return 0.0624 * np.sum(sides, axis=0), np.subtract(sag, 1)


def vessel(shell: Array, head: Array, radius: Array, length: Array) -> Sequence[Array]:
    cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    cost += shell**2 * (3.1661 * length + 19.84 * radius)
    volume = np.pi * radius**2 * (length + 4 / 3 * radius)
    return cost, 0.0193 * radius - shell, 0.00954 * radius - head, 1 - volume / 1296000


def waves(a: Array, b: Array) -> Sequence[Array]:
    """Gardner and others (2014): under 2% of the square keeps the limit."""
    return np.sin(a) + b, np.sin(a) * np.sin(b) + 0.95


@dataclass(frozen=True)
class Case:
    function: Callable[..., Sequence[Array]]
    bounds: list[tuple[float, float]]
    first: int
    budget: int
    least: float

    @property
    def inputs(self) -> bc.Inputs:
        return bc.Inputs({f"x{k}": bc.Uniform(*ends) for k, ends in enumerate(self.bounds)})

    def outputs(self, x: Array) -> Array:
        return np.column_stack(self.function(*x.T))

    def regret(self, x: Array) -> float:
        y = self.outputs(x)
        return float(np.where((y[:, 1:] <= 0).all(axis=1), y[:, 0], np.inf).min() / self.least - 1)

    def ours(self, seed: int) -> float:
        count = self.outputs(self.inputs.sample(1)).shape[1]
        limits = [bc.Limit(k, upper=0) for k in range(1, count)]
        found = bc.minimize(
            self.outputs,
            self.inputs,
            self.budget,
            limits=limits,
            initial=self.first,
            seed=seed,
            threads=1,
        )
        return self.regret(found.x[None])

    def peer(self, seed: int) -> float:
        """By constrained log expected improvement."""
        from botorch.acquisition import analytic

        def criterion(model: Any, y: Array) -> Any:
            limits = dict.fromkeys(range(1, y.shape[1]), (None, 0.0))
            if not len(kept := y[(y[:, 1:] <= 0).all(axis=1), 0]):
                return analytic.LogProbabilityOfFeasibility(model, limits)
            return analytic.LogConstrainedExpectedImprovement(model, kept.min(), 0, limits, False)

        first = self.inputs.sample(self.first, seed)
        return self.regret(
            botorch_runs(self.outputs, criterion, self.bounds, first, self.budget, seed)
        )


CASES = [
    Case(islands, [(0, 1)] * 2, 10, 35, 0.599788),
    Case(stepped_beam, [(1, 10)] * 5, 16, 45, 1.339956),
    Case(vessel, [(0.5, 3), (0.3, 3), (30, 100), (10, 200)], 14, 40, 5885.3328),
    Case(waves, [(0, 6)] * 2, 10, 35, float(np.arcsin(0.95)) - 1),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = range(parser.parse_args().seeds)
    with ProcessPoolExecutor() as pool:
        for case in CASES:
            ours, peer = (np.median(list(pool.map(run, seeds))) for run in (case.ours, case.peer))
            print(
                f"{case.function.__name__}, {case.budget} runs: {ours:.2g}; BoTorch {peer:.2g}",
                flush=True,
            )


if __name__ == "__main__":
    main()
