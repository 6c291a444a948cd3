"""Median regret beside BoTorch's, from the same first runs. Needs `pip install botorch`."""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np

import bayeschaos as bc
from botorch_search import botorch_runs
from common import Array, branin

HEIGHTS = np.array([1, 1.2, 3, 3.2])


def hartmann3(x: Array) -> Array:
    widths = [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]]
    centres = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    return -np.exp(-(widths * (x[:, None] - 1e-4 * np.array(centres)) ** 2).sum(axis=2)) @ HEIGHTS


def hartmann6(x: Array) -> Array:
    widths = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    centres = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    return -np.exp(-(widths * (x[:, None] - 1e-4 * np.array(centres)) ** 2).sum(axis=2)) @ HEIGHTS


@dataclass(frozen=True)
class Case:
    function: Callable[[Array], Array]
    bounds: list[tuple[float, float]]
    first: int
    budget: int
    least: float

    @property
    def inputs(self) -> bc.Inputs:
        return bc.Inputs({f"x{k}": bc.Uniform(*ends) for k, ends in enumerate(self.bounds)})

    def ours(self, seed: int) -> float:
        found = bc.minimize(
            self.function, self.inputs, self.budget, initial=self.first, seed=seed, threads=1
        )
        return found.value - self.least

    def peer(self, seed: int) -> float:
        """By log expected improvement."""
        import torch
        from botorch.acquisition import LogExpectedImprovement

        x = botorch_runs(
            lambda x: -self.function(x)[:, None],
            lambda model, gains: LogExpectedImprovement(model, best_f=torch.tensor(gains).max()),
            self.bounds,
            self.inputs.sample(self.first, seed),
            self.budget,
            seed,
        )
        return float(self.function(x).min()) - self.least


CASES = [
    Case(branin, [(-5, 10), (0, 15)], 10, 40, 0.39788735772973816),
    Case(hartmann3, [(0, 1)] * 3, 12, 50, -3.862779787332663),
    Case(hartmann6, [(0, 1)] * 6, 25, 100, -3.322368011415515),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(parser.parse_args().seeds)
    with ProcessPoolExecutor() as pool:
        for case in CASES:
            ours, peer = (np.median(list(pool.map(run, seeds))) for run in (case.ours, case.peer))
            print(f"{case.function.__name__}, {case.budget} runs: {ours:.2g}; BoTorch {peer:.2g}")


if __name__ == "__main__":
    main()
