"""How often the 95% intervals hold the truth for strongly skewed outputs."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.stats import skew

import bayeschaos as bc
from common import Array, reference, reference_points
from functions import Case, cantilever, log_normal, normal, uniform


def fatigue(x: Array) -> Array:
    """Basquin's damage a cycle, under Goodman's correction for the mean stress."""
    amplitude, mean, strength, exponent = x.T
    return (amplitude / (1 - mean / 900) / strength) ** exponent


def reaction(x: Array) -> Array:
    """Two Arrhenius rates side by side."""
    temperature, first, second, share = x.T
    return share * np.exp(20 - first / temperature) + (1 - share) * np.exp(9 - second / temperature)


def corner_peak(x: Array) -> Array:
    """Genz's."""
    return (1 + x @ [0.5, 0.4, 0.3, 0.2, 0.1]) ** -6.0


CASES = [
    Case(
        cantilever,
        log_normal((2e11, 0.2), (8e-6, 0.4), (1e3, 0.6))
        + normal((2, 0.15))
        + log_normal((500, 0.5)),
        (30, 30),
    ),
    Case(fatigue, log_normal((200, 0.12)) + uniform((0, 250), (700, 900), (4, 5)), (30, 30)),
    Case(reaction, normal((500, 20), (1e4, 150), (4500, 150)) + uniform((0.3, 0.9)), (30, 30)),
    Case(corner_peak, uniform((0, 1)) * 5, (30, 30)),
]


def trial(index: int, truths: tuple[float, float, Array], seed: int) -> list[float]:
    case = CASES[index]
    x = case.inputs.sample(case.budgets[0], seed)
    post = bc.fit(case.inputs, x, case(x), seed=seed, threads=1)
    found = (each.interval() for each in (post.mean(), post.variance(), post.sobol().total))
    return [
        np.mean((low <= truth) & (truth <= high))
        for (low, high), truth in zip(found, truths, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    seeds = range(parser.parse_args().seeds)
    print(f"{'':14}skewness  mean   variance  total indices")
    with ProcessPoolExecutor() as pool:
        for index, case in enumerate(CASES):
            truths = reference(case, case.inputs, 22)
            shares = np.mean(list(pool.map(partial(trial, index, truths), seeds)), axis=0)
            skewness = skew(case(reference_points(case.inputs, 20)[0]))
            print("{:14}{:<10.1f}{:<7.2f}{:<10.2f}{:.2f}".format(case.name, skewness, *shares))


if __name__ == "__main__":
    main()
