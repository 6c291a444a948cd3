"""Good NumPy by hand: each term is its parent times one factor, in blocks that fit the cache."""

from collections.abc import Callable

import numpy as np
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


def indices_by_hand(degrees: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Total indices, from a standard normal prior and a noise of 0.01."""
    rows = filler(degrees)(x, np.empty((len(degrees), len(x))))
    factor = cho_factor(rows @ rows.T + 1e-4 * np.eye(len(degrees)), check_finite=False)
    squares = cho_solve(factor, rows @ y) ** 2
    return squares @ (degrees > 0) / squares[1:].sum()
