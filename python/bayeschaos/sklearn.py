"""A scikit-learn regressor. It needs the extra `bayeschaos[sklearn]`."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from bayeschaos._arrays import Array
from bayeschaos.fitting import fit
from bayeschaos.laws import Normal

_REACH = 6  # standard deviations


class ChaosRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Bayesian polynomial chaos; after `fit`, `posterior_` has all that `bayeschaos.fit` gives.

    inputs: the features' laws, matched by name with a data frame. By default each is taken as
        normal, with the mean and the spread of its column.
    noise, degree: see `bayeschaos.fit`. Undeclared noise ends up in the error bars.
    """

    def __init__(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        noise: float | Literal["learn"] | None = None,
        degree: int | None = None,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        self.inputs = inputs
        self.noise = noise
        self.degree = degree
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any) -> Self:
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=3)
        inputs = self.inputs
        if inputs is None:
            names = getattr(self, "feature_names_in_", [f"x{k}" for k in range(x.shape[1])])
            inputs = self._guess_laws(x, [str(name) for name in names])
            self._output_spread = float(y.std())
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        options = {
            "noise": self.noise,
            "degree": self.degree,
            "seed": seed,
            "threads": self.threads,
        }
        self.posterior_ = fit(inputs, self._points(x), y.astype(float), **options)
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        check_is_fitted(self)
        x = validate_data(self, X, dtype=np.float64, reset=False)
        points = self._points(x)
        if not return_std:
            return np.array(self.posterior_(points))
        found = self.posterior_.predict(points)
        std = np.array(found.std)
        if self.inputs is None:  # what is clipped off may have any slope
            beyond = np.linalg.norm((x - points) / self._spreads, axis=1)
            std = np.hypot(std, self._output_spread * beyond)
        return np.array(found.value), std

    def _guess_laws(self, x: Array, names: list[str]) -> dict[str, Any]:
        """Polynomials cannot be trusted far outside the data, so features are clipped near it."""
        centres, spreads, margins = x.mean(axis=0), x.std(axis=0), np.ptp(x, axis=0) / 20
        varies = spreads > 1e-12 * abs(centres)
        self._spreads = np.where(varies, spreads, np.inf)
        lowest = np.maximum(x.min(axis=0) - margins, centres - _REACH * spreads)
        highest = np.minimum(x.max(axis=0) + margins, centres + _REACH * spreads)
        self._range = np.where(varies, [lowest, highest], x[0])
        laws = zip(names, centres, spreads, varies, x[0], strict=True)
        return {name: Normal(c, s) if v else float(first) for name, c, s, v, first in laws}

    def _points(self, x: Array) -> Any:
        if self.inputs is None:
            return x.clip(*self._range)
        named = hasattr(self, "feature_names_in_")
        return dict(zip(self.feature_names_in_, x.T, strict=True)) if named else x
