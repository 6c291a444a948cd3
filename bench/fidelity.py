"""Two fidelities: our error over that of SMT's co-kriging, and over the costly runs alone.

Needs `pip install smt`. Both get the same runs; the designs are nested, which co-kriging needs.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from smt.applications.mfk import MFK

import bayeschaos as bc
from common import BOREHOLE, Array, borehole, geometric_mean, ishigami, rms, score

Simulator = Callable[[Array], Array]


def borehole_cheap(x: Array) -> Array:
    rw, r, tu, hu, tl, hl, length, kw = x.T
    log = np.log(r / rw)
    return 5 * tu * (hu - hl) / (log * (1.5 + 2 * length * tu / (log * rw**2 * kw) + tu / tl))


def park(x: Array) -> Array:
    a, b, c, d = x.T
    return (np.sqrt(a**2 + (b + c**2) * d) - a) / 2 + (a + 3 * d) * np.exp(1 + np.sin(c))


def park_cheap(x: Array) -> Array:
    a, b, c, _ = x.T
    return (1 + np.sin(a) / 10) * park(x) - 2 * a + b**2 + c**2 + 0.5


def currin(x: Array) -> Array:
    a, b = x.T
    ratio = np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
    return (1 - np.exp(-1 / (2 * np.maximum(b, 1e-9)))) * ratio


def currin_cheap(x: Array) -> Array:
    return np.mean([currin(x + np.array([a, b])) for a in (-0.05, 0.05) for b in (-0.05, 0.05)], 0)


def forrester(x: Array) -> Array:
    return (6 * x[:, 0] - 2) ** 2 * np.sin(12 * x[:, 0] - 4)


def forrester_cheap(x: Array) -> Array:
    return 0.5 * forrester(x) + 10 * (x[:, 0] - 0.5) - 5


def ishigami_cheap(x: Array) -> Array:
    return np.sin(x[:, 0]) * (1 + 0.08 * x[:, 2] ** 4) + 7.3 * np.sin(x[:, 1]) ** 2


@dataclass(frozen=True)
class Pair:
    costly: Simulator
    cheap: Simulator
    bounds: list[tuple[float, float]]
    costly_runs: tuple[int, int]
    cheap_runs: int


PAIRS = [
    Pair(borehole, borehole_cheap, list(BOREHOLE.values()), (10, 15), 80),
    Pair(park, park_cheap, [(0, 1)] * 4, (10, 15), 60),
    Pair(currin, currin_cheap, [(0, 1)] * 2, (10, 15), 40),
    Pair(forrester, forrester_cheap, [(0, 1)], (4, 6), 20),
    Pair(ishigami, ishigami_cheap, [(-np.pi, np.pi)] * 3, (10, 15), 80),
]


def useless(pair: Pair, seed: int) -> Simulator:
    """Smooth, of the same size as the costly output, and unrelated to it."""
    lower, upper = np.transpose(pair.bounds)
    random = np.random.default_rng(seed)
    waves = 5 * random.standard_normal((len(lower), 3)) / np.sqrt(len(lower))
    size = pair.costly(random.uniform(lower, upper, (500, len(lower)))).std()
    return lambda x: size * np.sin((x - lower) / (upper - lower) @ waves + [0, 2, 4]).sum(axis=1)


def co_kriging(pair: Pair, cheap_x: Array, costly_x: Array, test: Array) -> tuple[float, float]:
    model = MFK(theta0=[1.0] * len(pair.bounds), print_global=False)
    model.set_training_values(cheap_x, pair.cheap(cheap_x), name=0)
    model.set_training_values(costly_x, pair.costly(costly_x))
    with warnings.catch_warnings(action="ignore"):
        model.train()
    errors = model.predict_values(test).ravel() - pair.costly(test)
    return rms(errors), float(np.mean(errors**2 <= 1.96**2 * model.predict_variances(test).ravel()))


def trial(pair: Pair, runs: int, seed: int) -> list[float]:
    """Error and coverage: fused, by co-kriging, alone, and fused with a useless model."""
    inputs = bc.Inputs({f"x{k}": bc.Uniform(*ends) for k, ends in enumerate(pair.bounds)})
    x = inputs.sample(runs, seed)
    cheap_x = np.vstack([inputs.sample(pair.cheap_runs - runs, seed + 1000), x])
    test = inputs.sample(2000, seed + 2000)

    def ours(cheap: Simulator | None) -> tuple[float, float]:
        low = bc.fit(inputs, cheap_x, cheap(cheap_x), seed=seed) if cheap else None
        high = bc.fit(inputs, x, pair.costly(x), prior=low, seed=seed)
        return score(high, test, pair.costly(test))

    peer = co_kriging(pair, cheap_x, x, test)
    return [*ours(pair.cheap), *peer, *ours(None), *ours(useless(pair, seed))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = range(parser.parse_args().seeds)
    print(f"{'':14}{'error over':>24}{'coverage':>36}{'useless cheap model':>24}")
    columns = ("co-kriging", "alone", "ours", "co-kriging", "alone", "error/alone", "coverage")
    print(f"{'':14}" + "".join(f"{column:>12}" for column in columns))
    table = []
    for pair in PAIRS:
        for runs in pair.costly_runs:
            ours, held, peer, peer_held, alone, alone_held, misled, misled_held = np.transpose(
                [trial(pair, runs, seed) for seed in seeds]
            )
            gains = geometric_mean(ours / peer), geometric_mean(ours / alone)
            harm = geometric_mean(misled / alone)
            coverages = held.mean(), peer_held.mean(), alone_held.mean()
            table.append([*gains, *coverages, harm, misled_held.mean()])
            print(f"{pair.costly.__name__:10}{runs:4}" + "".join(f"{x:12.3f}" for x in table[-1]))
    means = (geometric_mean, geometric_mean, np.mean, np.mean, np.mean, geometric_mean, np.mean)
    overall = (mean(column) for mean, column in zip(means, np.transpose(table), strict=True))
    print(f"{'all':14}" + "".join(f"{x:12.3f}" for x in overall))


if __name__ == "__main__":
    main()
