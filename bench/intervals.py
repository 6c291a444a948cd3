"""How often the 95% intervals hold the truth, over many designs."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

import bayeschaos as bc
from common import BOREHOLE, Array, borehole, ishigami, reference_points

Simulator = Callable[[Array], Array]


def resonance(x: Array) -> Array:
    """The amplitude of a driven oscillator, below its resonance."""
    mass, stiffness, damping, force = x.T
    return force / np.hypot(stiffness - 0.4 * mass, 0.63 * damping)


def exponential(x: Array) -> Array:
    return np.exp(x @ [0.6, 0.4, 0.2])


def levelling(x: Array) -> Array:
    return np.tanh(x[:, 0] + 0.5 * x[:, 1]) + 0.3 * x[:, 2]


NORMALS = dict.fromkeys("abc", bc.Normal(0, 1))
OSCILLATOR = {
    "mass": stats.truncnorm(-3, 3, 1, 0.1),
    "stiffness": stats.triang(0.4, 0.8, 0.6),
    "damping": stats.beta(2, 4, 0.1, 0.4),
    "force": stats.gamma(25, scale=0.04),
}
CASES: list[tuple[Simulator, dict[str, Any], int]] = [
    (ishigami, dict.fromkeys("abc", bc.Uniform(-np.pi, np.pi)), 40),
    (borehole, {name: bc.Uniform(*ends) for name, ends in BOREHOLE.items()}, 40),
    (resonance, OSCILLATOR, 30),
    (exponential, NORMALS, 30),
    (levelling, NORMALS, 40),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = range(parser.parse_args().seeds)
    print(f"{'':16}mean   variance   0.99 quantile   P(above the true 0.95 quantile)")
    for simulator, laws, runs in CASES:
        inputs = bc.Inputs(laws)
        y = simulator(reference_points(inputs, 21)[0])
        threshold, truths = np.quantile(y, 0.95), (y.mean(), y.var(), np.quantile(y, 0.99), 0.05)
        hits = []
        for seed in seeds:
            x = inputs.sample(runs, seed)
            post = bc.fit(inputs, x, simulator(x), seed=seed)
            found = (
                post.mean(),
                post.variance(),
                post.quantile(0.99),
                post.probability(above=threshold),
            )
            ends = np.array([estimate.interval() for estimate in found])
            hits.append((ends[:, 0] <= truths) & (truths <= ends[:, 1]))
        shares = "{:<7.2f}{:<11.2f}{:<16.2f}{:.2f}".format(*np.mean(hits, axis=0))
        print(f"{f'{simulator.__name__}, {runs}':16}{shares}", flush=True)


if __name__ == "__main__":
    main()
