"""Good NumPy by hand: each term is its parent times one factor, in blocks that fit the cache."""

from collections.abc import Callable

import numpy as np
from lap import Data, Work, serve, total_indices
from scipy.linalg import cho_factor, cho_solve


def filler(degrees: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """It fills (terms, points) from (points, inputs)."""
    rows = {tuple(term): row for row, term in enumerate(degrees)}
    recipe = []
    for term in degrees[1:]:
        last = np.flatnonzero(term)[-1]
        recipe.append((rows[tuple(term * (np.arange(len(term)) != last))], last, term[last]))
    norms = np.sqrt(2 * np.arange(degrees.max() + 1) + 1)

    def fill(x: np.ndarray, out: np.ndarray) -> np.ndarray:
        table = np.polynomial.legendre.legvander(x.T, len(norms) - 1)
        factors = np.ascontiguousarray((table * norms).transpose(0, 2, 1))
        out[0] = 1
        for row, (parent, last, degree) in enumerate(recipe, 1):
            np.multiply(out[parent], factors[last, degree], out=out[row])
        return out

    return fill


def mean(data: Data) -> Work:
    fill, block = filler(data["degrees"]), np.empty((1001, 2500))
    parts = np.split(data["points"], 40)
    return lambda: np.concatenate([data["coefficients"] @ fill(x, block) for x in parts])


def design(data: Data) -> Work:
    fill = filler(data["degrees"])
    return lambda: fill(data["points"][:10_000], np.empty((1001, 10_000))).T


def fixed_fit(data: Data) -> Work:
    fill = filler(data["degrees"])

    def work() -> np.ndarray:
        rows = fill(data["x"], np.empty((1001, 3000)))
        factor = cho_factor(rows @ rows.T + 1e-4 * np.eye(1001), check_finite=False)
        return total_indices(data["degrees"], cho_solve(factor, rows @ data["y"]))

    return work


serve(mean, design, fixed_fit)
