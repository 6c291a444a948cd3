"""What is known of an output beforehand."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, Self

from bayeschaos import _core
from bayeschaos._arrays import number
from bayeschaos._names import listed


@dataclass(frozen=True, kw_only=True)
class Output:
    """An output's bounds, period and unit.

    lower, upper: nothing that is reported lies outside these.
    period: of an angle or a phase, such as 360. Its values then start at `lower`; by default at
        0, or at half a period below that if a run is negative.
    unit: a label for summaries and plots.
    """

    lower: float | None = None
    upper: float | None = None
    period: float | None = None
    unit: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.unit, str):
            raise ValueError(f"a unit is text, such as 'kg', not {self.unit!r}")
        lower, upper, period, _ = self._fields()
        if not lower < upper:
            raise ValueError(f"lower must be below upper, but they are {lower} and {upper}")
        if self.period is not None and not 0 < period < math.inf:
            raise ValueError(f"a period must be positive, not {period}")
        if period and upper < math.inf and not math.isclose(upper - lower, period):
            raise ValueError("with a period, give only lower, or bounds that are one period apart")

    def _fields(self) -> tuple[float, float, float, str]:
        return (
            -math.inf if self.lower is None else number(self.lower, "lower"),
            math.inf if self.upper is None else number(self.upper, "upper"),
            0 if self.period is None else number(self.period, "period"),
            self.unit,
        )

    @classmethod
    def _restored(cls, core: _core.Output) -> Self:
        lower, upper, period, unit = core.fields
        return cls(
            lower=lower if math.isfinite(lower) else None,
            upper=upper if math.isfinite(upper) else None,
            period=period or None,
            unit=unit,
        )


def by_name(declared: Any) -> dict[str, Output]:
    if not isinstance(declared, Mapping) or not all(
        isinstance(name, str) and isinstance(output, Output) for name, output in declared.items()
    ):
        raise ValueError(
            f"outputs are declared by name, as {{'mass': Output(lower=0)}}, not as {declared!r}"
        )
    return dict(declared)


def unmatched(declared: Mapping[str, Output], names: Sequence[str]) -> list[str]:
    """The names and patterns that fit no output."""
    exact = set(names)
    return [k for k in declared if k not in exact and not any(_fits(k, name) for name in names)]


def output_cores(
    given: Any, of_inputs: Mapping[str, Output], names: Sequence[str], entries: int, unnamed: bool
) -> list[_core.Output]:
    """One for each name, or none. What `fit` was given goes before what the inputs declare.

    entries: how many outputs there are, if a curve counts as one.
    """
    if isinstance(given, Output):
        given = [given] * len(names)
    if isinstance(given, list | tuple):
        if len(given) != len(names):
            raise ValueError(f"{len(given)} outputs are declared, but y has {len(names)}")
        given = dict(zip(names, given, strict=True))
    given = {} if given is None else by_name(given)
    if stray := unmatched(given, names):
        raise ValueError(f"there is no output {stray[0]!r}; the outputs are {listed(names)}")
    if unnamed and of_inputs and not given and len(unmatched(of_inputs, names)) == len(of_inputs):
        if entries > 1 or len(of_inputs) > 1:
            raise ValueError(
                f"the inputs declare the outputs {listed(of_inputs)}, but y has no names; give it "
                "as a mapping or a data frame"
            )
        given = dict.fromkeys(names, *of_inputs.values())
    if not given and not of_inputs:
        return []
    core_of = cache(lambda output: _core.Output(*(output or Output())._fields()))
    return [core_of(_of(name, given) or _of(name, of_inputs)) for name in names]


def _fits(key: str, name: str) -> bool:
    return key == name or name.startswith(f"{key}[") or ("*" in key and fnmatchcase(name, key))


def _of(name: str, declared: Mapping[str, Output]) -> Output | None:
    return declared.get(name) or next((o for k, o in declared.items() if _fits(k, name)), None)
