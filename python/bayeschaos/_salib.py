"""SALib's problem definitions, as laws."""

from collections.abc import Callable, Mapping
from typing import Any

from bayeschaos._arrays import flat
from bayeschaos._names import listed
from bayeschaos.laws import LogNormal, LogUniform, Normal, Uniform


def is_problem(given: Mapping[str, Any]) -> bool:
    """A law is never a list, so inputs that happen to have these names are no problem."""
    return all(hasattr(given.get(key), "__len__") for key in ("names", "bounds"))


def laws_of(problem: Mapping[str, Any]) -> dict[str, Any]:
    from scipy import stats  # slow to import

    makers: dict[str, Callable[..., Any]] = {
        "unif": Uniform,
        "logunif": LogUniform,
        "norm": Normal,
        "lognorm": lambda mu, sigma: LogNormal(mu=mu, sigma=sigma),
        "triang": lambda start, end, peak: stats.triang(peak, start, end - start),
        "truncnorm": lambda lower, upper, mean, std: stats.truncnorm(
            (lower - mean) / std, (upper - mean) / std, mean, std
        ),
        "weibull": lambda shape, scale, location=0: stats.weibull_min(shape, location, scale),
    }
    names, bounds = [str(name) for name in problem["names"]], list(problem["bounds"])
    kinds = ["unif"] * len(names) if problem.get("dists") is None else list(problem["dists"])
    if (
        len(
            {
                len(names),
                len(set(names)),
                len(bounds),
                len(kinds),
                problem.get("num_vars", len(names)),
            }
        )
        > 1
    ):
        raise ValueError(
            "a SALib problem needs num_vars distinct names, and bounds and dists for each"
        )
    laws = {}
    for name, kind, given in zip(names, kinds, bounds, strict=True):
        if kind not in makers:
            raise ValueError(f"input {name!r}: SALib's dists are {listed(makers)}, not {kind!r}")
        numbers = flat(given, f"the bounds of {name!r}").tolist()
        try:
            # SALib's triangle starts at 0 if it has two numbers.
            laws[name] = makers[kind](*[0] * (kind == "triang" and len(numbers) == 2), *numbers)
        except (TypeError, ZeroDivisionError):
            raise ValueError(f"input {name!r}: the bounds {numbers} do not suit {kind!r}") from None
        except ValueError as error:
            raise ValueError(f"input {name!r}: {error}") from None
    return laws
