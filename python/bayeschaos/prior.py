"""Priors that the user chooses, in place of the default one."""

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, floats


class GaussianPrior:
    """A normal prior on the coefficients of a fixed basis, in the output's units.

    `mean` and `std` are one number or one for each term; `covariance` may replace `std`. The
    function is taken to lie in the basis, so the intervals hold only if this prior is right.
    """

    __slots__ = ("_covariance", "_mean", "_std")

    def __init__(
        self,
        mean: ArrayLike = 0.0,
        std: ArrayLike | None = None,
        *,
        covariance: ArrayLike | None = None,
    ) -> None:
        if std is not None and covariance is not None:
            raise ValueError("give the prior's std or its covariance, not both")
        self._mean = floats(mean, "the prior's mean").copy()
        self._std = floats(1.0 if std is None else std, "the prior's std").copy()
        self._covariance = None
        if covariance is not None:
            self._covariance = floats(covariance, "the prior's covariance").copy()
            if self._covariance.ndim != 2:
                raise ValueError("the prior's covariance must have the shape (terms, terms)")

    def _on(self, terms: int) -> _core.GaussianPrior:
        mean = _for_each_term(self._mean, terms, "mean")
        if self._covariance is not None:
            return _core.GaussianPrior.correlated(mean, self._covariance)
        return _core.GaussianPrior.independent(mean, _for_each_term(self._std, terms, "std"))


class SparsePrior:
    """Few terms of a fixed basis matter, and any may: a relevance vector machine.

    This is the compressive-sensing route, for a basis with far more terms than there are runs.
    """

    __slots__ = ()


def _for_each_term(values: Array, terms: int, what: str) -> Array:
    if values.shape not in ((), (terms,)):
        raise ValueError(f"the prior's {what} has the shape {values.shape}, for {terms} terms")
    return np.broadcast_to(values, terms)
