"""From SciPy's distributions, frozen or of the newer classes, to the core's laws."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from bayeschaos import _core
from bayeschaos._arrays import Array

_MOST_ATOMS = 2**16


@dataclass(frozen=True)
class _Source:
    """One interface to both generations."""

    name: str
    family: Any
    discrete: bool
    lower: float
    upper: float
    quantile: Callable[[Any], Any]
    cdf: Callable[[Any], Any]
    log_weight: Callable[[Any], Any]
    shift: float
    """To add to a discrete law's values, which SciPy finds only if it can subtract it exactly."""


def from_scipy(distribution: Any) -> _core.Law:
    # Probing the far tails makes SciPy overflow, and say so.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        source = _source(distribution)
        return _discrete(source) if source.discrete else _closed_form(source) or _continuous(source)


def _source(law: Any) -> _Source:
    shift = 0.0
    if hasattr(law, "ppf"):
        family = getattr(law, "dist", law)
        if family is law and law.numargs:
            raise ValueError(f"scipy.stats.{law.name} needs its parameters: {law.shapes}")
        if family.name == "vonmises":
            raise ValueError("scipy.stats.vonmises repeats along the whole line; use vonmises_line")
        keywords = (f"{key}={value}" for key, value in getattr(law, "kwds", {}).items())
        name = f"{family.name}({', '.join([*map(str, getattr(law, 'args', ())), *keywords])})"
        discrete = isinstance(family, stats.rv_discrete)
        if discrete and family is not law:
            shapes = {key: value for key, value in law.kwds.items() if key != "loc"}
            shift = law.kwds.get("loc", sum(law.args[family.numargs :]))
            law = family(*law.args[: family.numargs], **shapes)
        quantile = law.ppf
    else:
        family, name, quantile = law, " ".join(str(law).split()), law.icdf
        discrete = any(kind.__name__ == "DiscreteDistribution" for kind in type(law).__mro__)
    lower, upper = law.support()
    if np.ndim(lower) or np.ndim(quantile(0.5)):
        raise ValueError(f"{name} is an array of laws; an input needs one")
    if math.isnan(lower) or math.isnan(quantile(0.5)):
        raise ValueError(f"the parameters of {name} are not valid")
    log_weight = law.logpmf if discrete else law.logpdf
    return _Source(
        name, family, discrete, float(lower), float(upper), quantile, law.cdf, log_weight, shift
    )


def _closed_form(law: _Source) -> _core.Law | None:
    def is_a(*kinds: Any) -> bool:
        return isinstance(law.family, tuple(k if isinstance(k, type) else type(k) for k in kinds))

    median, one_above = law.quantile(0.5), law.quantile(stats.norm.cdf(1))
    if is_a(stats.norm, stats.Normal):
        return _core.Law.normal(median, one_above - median)
    if is_a(stats.uniform, stats.Uniform):
        return _core.Law.uniform(law.lower, law.upper)
    if is_a(stats.lognorm) and law.lower == 0:
        return _core.Law.log_normal(math.log(median), math.log(one_above / median))
    if is_a(stats.loguniform) and math.isclose(median**2, law.lower * law.upper, rel_tol=1e-12):
        return _core.Law.log_uniform(law.lower, law.upper)
    return None


def _continuous(law: _Source) -> _core.Law:
    # More landmarks find a narrow peak that the first few passed over.
    for count in (19, 999):
        levels = np.r_[1e-3, np.linspace(0, 1, count + 2)[1:-1], 1 - 1e-3]
        marks = law.quantile(levels)
        core = _core.Law.from_density(law.log_weight, law.lower, law.upper, marks, law.name)
        if np.allclose(core.cdf(marks), law.cdf(marks), rtol=0, atol=1e-6):
            return core
    raise ValueError(
        f"the density of {law.name} does not integrate to its distribution function; "
        "pass samples of it as an Empirical law"
    )


def _discrete(law: _Source) -> _core.Law:
    if hasattr(law.family, "xk"):
        values = law.family.xk + law.shift
        return _core.Law.discrete(values, law.family.pk, law.name, False)
    median = float(law.quantile(0.5))
    # A law with gaps, which only a user's own class has, cannot be probed here and there.
    if not type(law.family).__module__.startswith("scipy."):
        reach = _MOST_ATOMS if math.isinf(law.upper - law.lower) else 16 * _MOST_ATOMS
        values = np.arange(max(law.lower, median - reach), min(law.upper, median + reach) + 1)
        weights = np.nan_to_num(np.exp(law.log_weight(values)))
        if (np.diff(np.flatnonzero(weights)) > 1).any():
            return _core.Law.discrete(values + law.shift, weights, law.name, False)
    (below, heavy_below), (above, heavy_above) = (_reach(law, median, side) for side in (-1, 1))
    heavy = heavy_below or heavy_above
    if heavy:
        offsets = np.unique(np.r_[-_thinning(below), _thinning(above)])
    else:
        offsets = np.unique(
            np.linspace(-below, above, int(min(below + above + 1, _MOST_ATOMS))).round()
        )
    # Where values are skipped, each stands for those nearest to it.
    edges = np.r_[offsets[0] - 0.5, (offsets[1:] + offsets[:-1]) / 2, offsets[-1] + 0.5]
    weights = np.nan_to_num(np.exp(law.log_weight(median + offsets))) * np.diff(edges)
    return _core.Law.discrete(median + offsets + law.shift, weights, law.name, heavy)


def _thinning(reach: float) -> Array:
    """Every whole number at first, and then ever fewer."""
    count = int(1000 * math.log1p(reach)) + 2
    return np.asarray((np.geomspace(1, reach + 1, count) - 1).round())


def _reach(law: _Source, median: float, side: int) -> tuple[float, bool]:
    """How far from the median the probability matters, and whether it falls only as a power."""
    room = law.upper - median if side > 0 else median - law.lower
    top = law.log_weight(median)
    for doublings in range(53):
        distance = 2.0**doublings
        if distance >= room:
            return room, False
        fall = top - law.log_weight(median + side * distance)
        if not fall < 500:
            return distance, False
    return 2.0**52, True
