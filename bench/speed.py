"""Time bayeschaos beside NumPy on one thread, and print the ratios."""

import argparse
import os
import runpy
import subprocess
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# Before NumPy loads. A forced OpenBLAS core type would slow the peer unfairly.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
from numpy.typing import NDArray

import bayeschaos as bc
from common import BOREHOLE, REPEATS, Array, borehole, race


def mean_by_hand(degrees: NDArray[np.intc], coefficients: Array) -> Callable[[Array], Array]:
    """Good NumPy: each term is its parent times one factor, in blocks that fit the cache."""
    rows = {tuple(term): row for row, term in enumerate(degrees)}
    recipe = []
    for term in degrees[1:]:
        last = np.flatnonzero(term)[-1]
        recipe.append((rows[tuple(term * (np.arange(len(term)) != last))], last, term[last]))
    norms = np.sqrt(2 * np.arange(degrees.max() + 1) + 1)

    def mean(x: Array) -> Array:
        values, design = np.empty(len(x)), np.ones((len(degrees), 2500))
        for start in range(0, len(x), 2500):
            table = np.polynomial.legendre.legvander(x[start : start + 2500].T, len(norms) - 1)
            factors = np.ascontiguousarray((table * norms).transpose(0, 2, 1))
            for row, (parent, last, degree) in enumerate(recipe, 1):
                np.multiply(design[parent], factors[last, degree], out=design[row])
            values[start : start + 2500] = coefficients @ design
        return values

    return mean


def time_mean() -> list[float]:
    inputs = bc.Inputs({f"x{k}": bc.Uniform(-1, 1) for k in range(10)})
    x, points, terms = inputs.sample(1500), inputs.sample(100_000, 1), bc.Terms.total_degree(10, 4)
    post = bc.fit(inputs, x, np.sin(x.sum(1)), terms=terms, prior=bc.GaussianPrior(), noise=0.01)
    by_hand = mean_by_hand(terms.degrees, np.linalg.lstsq(terms.design(inputs, x), post(x))[0])
    np.testing.assert_allclose(by_hand(points), post(points), atol=1e-8)
    return race(lambda _: post(points), lambda _: by_hand(points))


def time_fit(peer: Any) -> list[float]:
    def fitter(library: Any) -> Callable[[int], object]:
        inputs = library.Inputs({name: library.Uniform(*ends) for name, ends in BOREHOLE.items()})
        return lambda seed: library.fit(inputs, designs[seed], borehole(designs[seed]), seed=seed)

    ours = bc.Inputs({name: bc.Uniform(*ends) for name, ends in BOREHOLE.items()})
    designs = [ours.sample(100, seed) for seed in range(REPEATS)]
    return race(*(fitter(library) for library in (bc, peer) if library))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiled", type=Path, help="the program built from speed.cpp")
    parser.add_argument(
        "--peer", help="a Python file with Inputs, Uniform and fit, to race the fit"
    )
    options = parser.parse_args()
    peer = SimpleNamespace(**runpy.run_path(options.peer)) if options.peer else None
    compiled = {}
    if options.compiled:
        lines = subprocess.check_output([options.compiled], text=True).splitlines()
        compiled = {name: float(seconds) for name, seconds in map(str.split, lines)}

    print(f"One thread, {bc.vector_instructions()}; medians of {REPEATS}")
    for key, label, (ours, *theirs) in (
        ("mean", "post(X), 1,001 terms at 100,000 points", time_mean()),
        ("fit", "default fit of 100 borehole runs", time_fit(peer)),
    ):
        parts = [f"Python {ours:.4f} s"]
        parts += [f"C++ {compiled[key]:.4f} s"] if compiled else []
        parts += [f"NumPy {other:.4f} s, {other / ours:.1f} times ours" for other in theirs]
        print(f"{label}: {'; '.join(parts)}")


if __name__ == "__main__":
    main()
