"""Published problems of design for reliability, checked by Monte Carlo on the true function."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

import bayeschaos as bc
from common import Array

ALLOWED = float(stats.norm.sf(3))
POINTS = 4_000_000


def cantilever(x: Array) -> dict[str, Array]:
    """Wu, Shin, Sues and Cesare (2001). Both limits are kept at or below 0."""
    width, depth, across, down, strength, modulus = x.T
    sag = 4e6 / (modulus * width * depth) * np.hypot(down / depth**2, across / width**2)
    stress = 600 * (down / depth + across / width) / (width * depth)
    return {"cost": width * depth, "stress": stress / strength - 1, "sag": sag / 2.2535 - 1}


def three_limits(x: Array) -> dict[str, Array]:
    """Youn and Choi (2004). The last two inputs are the errors with which the first are made."""
    a, b = (x[:, :2] + x[:, 2:]).T
    return {
        "cost": x[:, :2].sum(axis=1),
        "first": 1 - a**2 * b / 20,
        "second": 1 - (a + b - 5) ** 2 / 30 - (a - b - 12) ** 2 / 120,
        "third": 1 - 80 / (a**2 + 8 * b + 5),
    }


@dataclass(frozen=True)
class Case:
    function: Callable[[Array], dict[str, Array]]
    design: list[bc.Law]
    uncertain: list[bc.Law]
    budget: int
    least: float

    def report(self, seed: int) -> str:
        inputs = bc.Inputs({f"x{k}": law for k, law in enumerate(self.design + self.uncertain)})
        names = list(self.function(inputs.sample(1)))[1:]
        best = bc.minimize(
            self.function,
            inputs,
            self.budget,
            average_over=list(inputs)[len(self.design) :],
            limits=[bc.Limit(name, upper=0, probability=ALLOWED) for name in names],
            seed=seed,
        )
        random = np.random.default_rng(seed)
        columns = [law.quantile(random.random(POINTS)) for law in self.uncertain]
        y = self.function(np.c_[np.tile(best.x[: len(self.design)], (POINTS, 1)), *columns])
        true = np.array([(y[name] > 0).mean() for name in names]) / ALLOWED
        low, high = np.round(np.divide(best.probabilities.interval(), ALLOWED), 2)
        return (
            f"{self.function.__name__}, {self.budget} runs: {y['cost'].mean() / self.least:.4f} of "
            f"the least cost; chances {true.round(2)} of the allowed, predicted {low} to {high}"
        )


CASES = [
    Case(
        cantilever,
        [bc.Uniform(1, 4)] * 2,
        [bc.Normal(500, 100), bc.Normal(1000, 100), bc.Normal(4e4, 2e3), bc.Normal(2.9e7, 1.45e6)],
        80,
        9.52,
    ),
    Case(three_limits, [bc.Uniform(2, 8)] * 2, [bc.Normal(0, 0.3)] * 2, 50, 6.73),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    for seed in range(parser.parse_args().seeds):
        for case in CASES:
            print(case.report(seed), flush=True)


if __name__ == "__main__":
    main()
