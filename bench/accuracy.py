"""Error per run over the best peer's, and how often the 95% intervals hold."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np

import bayeschaos as bc
from common import Array, geometric_mean, reference, rms, score
from functions import KEPT_OUT, STANDARD, TUNING
from peers import PEERS, gaussian_process, standardised
from unseen import UNSEEN

SUITES = {"standard": STANDARD, "tuning": TUNING, "kept-out": KEPT_OUT, "unseen": UNSEEN}
CASES = {case.name: case for suite in SUITES.values() for case in suite}
NAMES = [*PEERS, *(f"{name} of log y" for name in PEERS)]
HEADINGS = "ratio", "points", "GP's", "mean", "variance", "indices"


def split(name: str, runs: int, seed: int) -> tuple[Array, Array, Array, Array]:
    case = CASES[name]
    x, test = case.inputs.sample(runs, seed), case.inputs.sample(2000, 999)
    return x, case(x), test, case(test)


def theirs(name: str, runs: int, seed: int) -> list[float]:
    """Each peer's error on y, then on its logarithm; and the Gaussian process's coverage."""
    inputs = CASES[name].inputs
    x, y, test, truth = split(name, runs, seed)
    t, points = standardised(inputs, x), standardised(inputs, test)
    errors = [rms(peer(inputs, t, y)(points) - truth) for peer in PEERS.values()]
    for peer in PEERS.values():
        logs = peer(inputs, t, np.log(y))(points).clip(max=100) if y.min() > 0 else np.inf
        errors.append(rms(np.exp(logs) - truth))
    mean, std = gaussian_process(t, y).predict(points, return_std=True)
    return [*errors, np.mean(abs(mean - truth) <= 1.96 * std)]


@cache
def truths(name: str) -> tuple[float, float, Array]:
    return reference(CASES[name], CASES[name].inputs)


def ours(name: str, runs: int, seed: int) -> list[float]:
    x, y, test, truth = split(name, runs, seed)
    post = bc.fit(CASES[name].inputs, x, y, seed=seed, threads=1)
    mean, variance, totals = truths(name)

    def holds(estimate: bc.Estimate, value: Array | float, unit: float) -> Array:
        low, high = estimate.interval()
        slack = 1e-4 * unit  # the reference's own error
        return (low - slack <= value) & (value <= high + slack)

    return [
        *score(post, test, truth),
        holds(post.mean(), mean, variance**0.5),
        holds(post.variance(), variance, 3 * variance),
        holds(post.sobol().total, totals, 3)[totals > 0.01].mean(),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    line = ("{:24}" + "{:<10.3g}" * len(HEADINGS) + "{}").format
    with ProcessPoolExecutor() as pool:
        for suite in options.suites:
            print(f"{suite:24}" + "".join(f"{heading:10}" for heading in HEADINGS) + "best peer")
            rows = []
            for name, runs in ((case.name, n) for case in SUITES[suite] for n in case.budgets):
                own, others = (
                    np.array(list(pool.map(partial(side, name, runs), range(options.seeds))))
                    for side in (ours, theirs)
                )
                errors, error = np.median(others[:, :-1], axis=0), np.median(own[:, 0])
                covered = own[:, 1:].mean(axis=0)
                rows.append([error / errors.min(), covered[0], others[:, -1].mean(), *covered[1:]])
                print(line(f"{name}, {runs}", *rows[-1], NAMES[errors.argmin()]), flush=True)
            table = np.transpose(rows)
            print(line("all", geometric_mean(table[0]), *table[1:].mean(axis=1), ""))


if __name__ == "__main__":
    main()
