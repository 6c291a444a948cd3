"""20 first runs and 40 suggested ones, against a Latin hypercube of 60."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import bayeschaos as bc
from common import Array, geometric_mean, score
from functions import STANDARD, Case

FIRST, BATCH, BUDGET = 20, 5, 60


def fitted(case: Case, x: Array, seed: int) -> bc.Posterior:
    return bc.fit(case.inputs, x, case(x), seed=seed, threads=1)


def guided(case: Case, goal: Any, seed: int) -> bc.Posterior:
    x = case.inputs.sample(FIRST, seed)
    while len(x) < BUDGET:
        x = np.vstack([x, fitted(case, x, seed).suggest(BATCH, goal, seed=seed)])
    return fitted(case, x, seed)


def surrogate_trial(case: Case, seed: int) -> tuple[float, float]:
    test = case.inputs.sample(2000, 999)
    error, coverage = score(guided(case, "surrogate", seed), test, case(test))
    plain, _ = score(fitted(case, case.inputs.sample(BUDGET, seed), seed), test, case(test))
    return error / plain, coverage


def goal_trial(case: Case, name: str, seed: int) -> float:
    """The standard deviation of the goal's own quantity, over the Latin hypercube's."""
    threshold = np.quantile(case(case.inputs.sample(5000)), 0.95)
    goal, ask = {
        "mean": ("mean", bc.Posterior.mean),
        "variance": ("variance", bc.Posterior.variance),
        "sobol": ("sobol", lambda posterior: posterior.sobol().total),
        "exceedance": (bc.Exceedance(threshold), lambda p: p.probability(above=threshold)),
        "minimum": ("minimum", lambda posterior: posterior.minimum().extreme),
    }[name]
    fits = guided(case, goal, seed), fitted(case, case.inputs.sample(BUDGET, seed), seed)
    ours, plain = (np.linalg.norm(ask(fit).std) for fit in fits)
    return float(max(ours / plain, 1e-3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", choices=["surrogate", "goals"])
    options = parser.parse_args()
    seeds = range(options.seeds)
    cases = [case for case in STANDARD if len(case.inputs) <= 10]
    with ProcessPoolExecutor() as pool:
        rows = []
        for case in cases if options.only != "goals" else []:
            ratios, coverages = np.transpose(list(pool.map(partial(surrogate_trial, case), seeds)))
            rows.append((geometric_mean(ratios), coverages.mean()))
            print("{:14}error {:.2f}, coverage {:.2f}".format(case.name, *rows[-1]), flush=True)
        if rows:
            ratios, coverages = np.transpose(rows)
            print(f"{'all':14}error {geometric_mean(ratios):.2f}, coverage {coverages.mean():.2f}")
        # The seeds take the functions in turn.
        turns = [cases[1 + seed % (len(cases) - 1)] for seed in seeds]
        for name in ("mean", "variance", "sobol", "exceedance", "minimum") * (
            options.only != "surrogate"
        ):
            widths = list(pool.map(goal_trial, turns, [name] * len(turns), seeds))
            print(f"{name:14}width {geometric_mean(widths):.2f}", flush=True)


if __name__ == "__main__":
    main()
