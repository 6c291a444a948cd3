"""The probability laws of inputs."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, Self

from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, flat, floats, number
from bayeschaos._categories import names_of, places_of
from bayeschaos._labels import check_alignment


class Law:
    """The law of one input. Its `unit` is a label, and converts nothing."""

    __slots__ = ("_core",)

    def __init__(self, core: _core.Law, unit: str = "") -> None:
        if not isinstance(unit, str) or not unit.isprintable():
            raise ValueError(f"a unit is a text such as 'mm', not {unit!r}")
        self._core = core.labelled(core.description, unit.strip()) if unit else core

    @property
    def unit(self) -> str:
        """The input's unit, or an empty text if none was given."""
        return self._core.unit

    def _with_unit(self, unit: str) -> Self:
        law = object.__new__(type(self))
        Law.__init__(law, self._core, unit)
        return law

    @property
    def _whole(self) -> bool:
        """Whether it takes only whole numbers, of a size that programs read as integers."""
        points = self._core.points
        return (
            self._core.atoms > 0
            and not self._core.categories
            and bool(((points % 1 == 0) & (abs(points) < 2**31)).all())
        )

    def _encoded(self, values: Any, name: str) -> Array:
        """As the core takes them."""
        if self._core.categories:
            return places_of(values, self._core.categories, name)
        return floats(values, f"column {name!r}")

    def _shown(self, values: Any) -> Any:
        return names_of(values, self._core.categories) if self._core.categories else values

    def quantile(self, probability: ArrayLike) -> Any:
        """The value that the input stays below with this probability."""
        return self._core.quantile(floats(probability, "probability"))

    def cdf(self, x: ArrayLike) -> Any:
        """The probability that the input is at most x."""
        return self._core.cdf(floats(x, "x"))

    def __repr__(self) -> str:
        return self._core.description


class Uniform(Law):
    """Every value between the two bounds is as likely as any other."""

    __slots__ = ()

    def __init__(self, lower: float, upper: float, *, unit: str = "") -> None:
        super().__init__(_core.Law.uniform(number(lower, "lower"), number(upper, "upper")), unit)


class LogUniform(Law):
    """The logarithm is uniform. The bounds are those of the input itself."""

    __slots__ = ()

    def __init__(self, lower: float, upper: float, *, unit: str = "") -> None:
        super().__init__(
            _core.Law.log_uniform(number(lower, "lower"), number(upper, "upper")), unit
        )


class Normal(Law):
    """The bell curve with this mean and standard deviation."""

    __slots__ = ()

    def __init__(self, mean: float, std: float, *, unit: str = "") -> None:
        super().__init__(_core.Law.normal(number(mean, "mean"), number(std, "std")), unit)


class LogNormal(Law):
    """The law of a positive input whose logarithm is normal.

    Give `mean` and `std` of the input itself, or `mu` and `sigma` of its logarithm.
    """

    __slots__ = ()

    def __init__(
        self,
        *,
        mean: float | None = None,
        std: float | None = None,
        mu: float | None = None,
        sigma: float | None = None,
        unit: str = "",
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
        super().__init__(core, unit)

    @property
    def mu(self) -> float:
        """The mean of the logarithm."""
        return float(self._core.points[0])

    @property
    def sigma(self) -> float:
        """The standard deviation of the logarithm."""
        return float(self._core.points[1])


class Fixed(Law):
    """An input that does not vary. A plain number in `Inputs` means the same."""

    __slots__ = ()

    def __init__(self, value: float, *, unit: str = "") -> None:
        super().__init__(_core.Law.fixed(number(value, "value")), unit)


class Discrete(Law):
    """An input that takes these ordered values, with these probabilities or equally often."""

    __slots__ = ()

    def __init__(self, values: ArrayLike, probabilities: ArrayLike, *, unit: str = "") -> None:
        check_alignment(values=values, probabilities=probabilities)
        atoms, weights = flat(values, "values"), flat(probabilities, "probabilities")
        super().__init__(_core.Law.discrete(atoms, weights, "", False), unit)


class Categorical(Law):
    """A choice among values that have no order, such as materials: all names, or all numbers.

    probabilities: one for each, as a list or by value. By default they are equal.
    """

    __slots__ = ()

    def __init__(self, values: Iterable[Any], probabilities: Any = None, *, unit: str = "") -> None:
        if isinstance(values, str | set | frozenset) or not isinstance(values, Iterable):
            raise ValueError(f"categories are a list such as ['steel', 'brass'], not {values!r}")
        values = list(values)
        if hasattr(probabilities, "keys"):
            if set(probabilities.keys()) != set(values):
                raise ValueError(f"the probabilities are not one for each of {values}")
            probabilities = [probabilities[value] for value in values]
        chances = flat(() if probabilities is None else probabilities, "probabilities")
        if all(isinstance(v, str) and v.isprintable() and v == v.strip() for v in values):
            core = _core.Law.named_categories(values, chances)
        elif all(isinstance(value, Real) for value in values):
            core = _core.Law.numbered_categories(flat(values, "the categories"), chances)
        else:
            raise ValueError(
                f"categories are all numbers, or all names with no space at an end; not {values}"
            )
        super().__init__(core, unit)

    @property
    def values(self) -> list[Any]:
        """The categories that have a probability."""
        return list(self._shown(self._core.points).tolist())


class Integer(Law):
    """Each whole number from `lower` to `upper`, both included, is as likely as any other."""

    __slots__ = ()

    def __init__(self, lower: int, upper: int, *, unit: str = "") -> None:
        ends = number(lower, "lower"), number(upper, "upper")
        if not all(end.is_integer() and abs(end) < 2**31 for end in ends):
            raise ValueError(f"Integer takes whole numbers below 2**31, not {lower} and {upper}")
        super().__init__(_core.Law.integer(*map(int, ends)), unit)


class Empirical(Law):
    """Each sample is as likely as any other. Runs may lie between them, and somewhat beyond."""

    __slots__ = ()

    def __init__(self, samples: ArrayLike, *, unit: str = "") -> None:
        super().__init__(_core.Law.empirical(flat(samples, "samples")), unit)


class Truncated(Law):
    """Any law, given that it lies between the bounds."""

    __slots__ = ()

    def __init__(
        self, law: Any, lower: float = -math.inf, upper: float = math.inf, *, unit: str = ""
    ) -> None:
        bounds = number(lower, "lower"), number(upper, "upper")
        super().__init__(as_law(law)._core.truncated(*bounds), unit)


def as_law(law: Any) -> Law:
    """From a Law, a SciPy distribution or a number."""
    if isinstance(law, Law):
        return law
    if isinstance(law, Real):
        return Fixed(number(law, "a fixed value"))
    if isinstance(law, type) or not (
        hasattr(law, "support") and (hasattr(law, "ppf") or hasattr(law, "icdf"))
    ):
        raise ValueError(
            f"it needs a law, such as Uniform(0, 1) or scipy.stats.gamma(3), not {law!r}"
        )
    from bayeschaos._scipy_laws import from_scipy  # SciPy is slow to import

    return restored(from_scipy(law))


def restored(core: _core.Law) -> Law:
    """The core's law, as the class that would have built it."""
    classes: dict[int, type[Law]] = {
        0: Uniform,
        1: LogUniform,
        2: Normal,
        3: LogNormal,
        4: Discrete,
        6: Empirical,
    }
    classes |= {9: Categorical, 10: Integer}
    fixed = core.atoms == 1 and not core.categories
    law: Law = object.__new__(Fixed if fixed else classes.get(core.kind, Law))
    Law.__init__(law, core)
    return law
