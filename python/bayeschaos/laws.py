"""The probability laws of inputs."""

from typing import Any

from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import floats, number


class Law:
    """The law of one input."""

    __slots__ = ("_core",)

    def __init__(self, core: _core.Law) -> None:
        self._core = core

    def quantile(self, probability: ArrayLike) -> Any:
        return self._core.quantile(floats(probability, "probability"))

    def cdf(self, x: ArrayLike) -> Any:
        return self._core.cdf(floats(x, "x"))

    def __repr__(self) -> str:
        return self._core.description


class Uniform(Law):
    __slots__ = ()

    def __init__(self, lower: float, upper: float) -> None:
        super().__init__(_core.Law.uniform(number(lower, "lower"), number(upper, "upper")))


class LogUniform(Law):
    """The logarithm is uniform. The bounds are those of the input itself."""

    __slots__ = ()

    def __init__(self, lower: float, upper: float) -> None:
        super().__init__(_core.Law.log_uniform(number(lower, "lower"), number(upper, "upper")))


class Normal(Law):
    __slots__ = ()

    def __init__(self, mean: float, std: float) -> None:
        super().__init__(_core.Law.normal(number(mean, "mean"), number(std, "std")))


class LogNormal(Law):
    """Give `mean` and `std` of the input itself, or `mu` and `sigma` of its logarithm."""

    __slots__ = ()

    def __init__(
        self,
        *,
        mean: float | None = None,
        std: float | None = None,
        mu: float | None = None,
        sigma: float | None = None,
    ) -> None:
        given = (mean is not None, std is not None, mu is not None, sigma is not None)
        if given == (True, True, False, False):
            core = _core.Law.log_normal_from_moments(number(mean, "mean"), number(std, "std"))
        elif given == (False, False, True, True):
            core = _core.Law.log_normal(number(mu, "mu"), number(sigma, "sigma"))
        else:
            raise ValueError(
                "LogNormal takes mean and std of the input, or mu and sigma of its logarithm"
            )
        super().__init__(core)

    @property
    def mu(self) -> float:
        return self._core.centre

    @property
    def sigma(self) -> float:
        return self._core.scale
