"""Laws by the names and parameters that engineers use. Each also takes a mean and a std."""

import math
from typing import Any

import numpy as np

from bayeschaos._arrays import number
from bayeschaos.laws import Law, as_law

_POSITIVE = {"shape", "scale", "rate", "std", "alpha", "beta"}


class _Named(Law):
    __slots__ = ()

    def _given(self, forms: list[str], **arguments: float | None) -> dict[str, float]:
        """Those that are given, which must be one of the forms. A ? marks an optional one."""
        given = {key: number(value, key) for key, value in arguments.items() if value is not None}
        if not any(
            {key for key in form.split() if "?" not in key}
            <= given.keys()
            <= set(form.replace("?", "").split())
            for form in forms
        ):
            ways = (
                "{" + ", ".join(k for k in form.split() if "?" not in k) + "}" for form in forms
            )
            raise ValueError(
                f"{type(self).__name__} takes {' or '.join(ways)}, "
                f"but was given {', '.join(given) or 'nothing'}"
            )
        for key, value in given.items():
            self._require(math.isfinite(value), given, f"{key} must be finite")
            self._require(value > 0 or key not in _POSITIVE, given, f"{key} must be positive")
        return given

    def _text(self, given: dict[str, float]) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v:.12g}' for k, v in given.items())})"

    def _require(self, holds: bool, given: dict[str, float], cause: str) -> None:
        if not holds:
            raise ValueError(f"{self._text(given)}: {cause}")

    def _excess(self, given: dict[str, float]) -> float:
        """Of the mean over the least value."""
        least = given.get("location", 0)
        self._require(given["mean"] > least, given, f"the mean must be above {least:g}")
        return given["mean"] - least

    def _build(self, given: dict[str, float], unit: str, family: str, *parameters: float) -> None:
        """`parameters` are those of that family in scipy.stats."""
        from scipy import stats  # slow to import

        try:
            law = as_law(getattr(stats, family)(*parameters))
        except ValueError as error:
            raise ValueError(f"{self._text(given)}: {error}") from None
        super().__init__(law._core.labelled(self._text(given), ""), unit)


class Weibull(_Named):
    """The usual law of a strength, a life or a wind speed.

    Give `shape` and `scale`, or `mean` and `std`. `location` is the least value.
    """

    __slots__ = ()

    def __init__(
        self,
        shape: float | None = None,
        scale: float | None = None,
        location: float | None = None,
        *,
        mean: float | None = None,
        std: float | None = None,
        unit: str = "",
    ) -> None:
        forms = ["shape scale location?", "mean std location?"]
        given = self._given(forms, shape=shape, scale=scale, mean=mean, std=std, location=location)
        if "mean" in given:
            variation = given["std"] / self._excess(given)
            self._require(1e-4 <= variation <= 20, given, "std must be 0.0001 to 20 times the mean")
            shape = _weibull_shape(variation)
            scale = self._excess(given) / math.gamma(1 + 1 / shape)
        else:
            shape, scale = given["shape"], given["scale"]
        self._build(given, unit, "weibull_min", shape, given.get("location", 0), scale)


def _weibull_shape(variation: float) -> float:
    """The k at which gamma(1 + 2/k) / gamma(1 + 1/k)^2 is 1 + variation^2."""
    from scipy.optimize import brentq  # slow to import

    def gap(k: float) -> float:
        return math.lgamma(1 + 2 / k) - 2 * math.lgamma(1 + 1 / k) - math.log1p(variation**2)

    return float(brentq(gap, 0.1, 1e5, xtol=1e-14))


class Gumbel(_Named):
    """The law of a largest value. Give `location` (its mode) and `scale`, or `mean` and `std`."""

    __slots__ = ()

    def __init__(
        self,
        location: float | None = None,
        scale: float | None = None,
        *,
        mean: float | None = None,
        std: float | None = None,
        unit: str = "",
    ) -> None:
        forms = ["location scale", "mean std"]
        given = self._given(forms, location=location, scale=scale, mean=mean, std=std)
        scale = given.get("scale") or given["std"] * math.sqrt(6) / math.pi
        mode = given["mean"] - np.euler_gamma * scale if "mean" in given else given["location"]
        self._build(given, unit, "gumbel_r", mode, scale)


class Triangular(_Named):
    """A law with two ends and a most likely value between them.

    Give `lower`, `mode` and `upper`; or `mean` and `std`, for a symmetric one.
    """

    __slots__ = ()

    def __init__(
        self,
        lower: float | None = None,
        mode: float | None = None,
        upper: float | None = None,
        *,
        mean: float | None = None,
        std: float | None = None,
        unit: str = "",
    ) -> None:
        forms = ["lower mode upper", "mean std"]
        given = self._given(forms, lower=lower, mode=mode, upper=upper, mean=mean, std=std)
        if "mean" in given:
            low, peak, high = (given["mean"] + k * math.sqrt(6) * given["std"] for k in (-1, 0, 1))
        else:
            low, peak, high = given.values()
        self._require(low <= peak <= high and low < high, given, "lower, mode and upper must rise")
        self._build(given, unit, "triang", (peak - low) / (high - low), low, high - low)


class Beta(_Named):
    """A smooth law between two ends, which may be lopsided.

    Give `alpha` and `beta`, or `mean` and `std`. It spans `lower` to `upper`, or else 0 to 1.
    """

    __slots__ = ()

    def __init__(
        self,
        alpha: float | None = None,
        beta: float | None = None,
        lower: float | None = None,
        upper: float | None = None,
        *,
        mean: float | None = None,
        std: float | None = None,
        unit: str = "",
    ) -> None:
        forms = ["alpha beta lower? upper?", "mean std lower? upper?"]
        given = self._given(
            forms, alpha=alpha, beta=beta, mean=mean, std=std, lower=lower, upper=upper
        )
        low, high = given.get("lower", 0), given.get("upper", 1)
        self._require(low < high, given, "lower must be less than upper")
        shapes: Any = given.get("alpha"), given.get("beta")
        if "mean" in given:
            below, above = given["mean"] - low, high - given["mean"]
            self._require(min(below, above) > 0, given, f"the mean must be within {low} and {high}")
            widest = math.sqrt(below * above)
            self._require(given["std"] < widest, given, f"std must be less than {widest:.6g}")
            total = (widest / given["std"]) ** 2 - 1
            shapes = total * below / (high - low), total * above / (high - low)
        self._build(given, unit, "beta", *shapes, low, high - low)


class Gamma(_Named):
    """A law with a least value and a long upper tail.

    Give `shape` and `scale` or `rate`; or `mean` and `std`. `location` is the least value.
    """

    __slots__ = ()

    def __init__(
        self,
        shape: float | None = None,
        scale: float | None = None,
        location: float | None = None,
        *,
        rate: float | None = None,
        mean: float | None = None,
        std: float | None = None,
        unit: str = "",
    ) -> None:
        forms = ["shape scale location?", "shape rate location?", "mean std location?"]
        given = self._given(
            forms, shape=shape, scale=scale, rate=rate, mean=mean, std=std, location=location
        )
        if "mean" in given:
            shape = (self._excess(given) / given["std"]) ** 2
            scale = self._excess(given) / shape
        else:
            shape, scale = given["shape"], given.get("scale") or 1 / given["rate"]
        self._build(given, unit, "gamma", shape, given.get("location", 0), scale)


class Exponential(_Named):
    """The law of the wait for an event that may come at any moment.

    Give its `rate`, `scale` or `mean`. It starts at `location`, or at `mean` - `std`.
    """

    __slots__ = ()

    def __init__(
        self,
        *,
        rate: float | None = None,
        scale: float | None = None,
        location: float | None = None,
        mean: float | None = None,
        std: float | None = None,
        unit: str = "",
    ) -> None:
        forms = ["rate location?", "scale location?", "mean location?", "mean std"]
        given = self._given(forms, rate=rate, scale=scale, mean=mean, std=std, location=location)
        if "std" in given:
            least, scale = given["mean"] - given["std"], given["std"]
        elif "mean" in given:
            least, scale = given.get("location", 0), self._excess(given)
        else:
            least, scale = given.get("location", 0), given.get("scale") or 1 / given["rate"]
        self._build(given, unit, "expon", least, scale)
