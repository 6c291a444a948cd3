"""What a run gives for one output: a number or a curve, in memory and as JSON."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bayeschaos.curves import Curves


class Trace(NamedTuple):
    """One run's curve, with NaN in its gaps. Without positions, its values are counted from 0."""

    positions: list[float] | None
    values: list[float]


Value = float | Trace


def trace_of(positions: Any, values: Any) -> Trace | str:
    """From lists as JSON has them; or else the reason why they are no curve."""
    for entries in [values] if positions is None else [positions, values]:
        if not isinstance(entries, list):
            return f"{str(entries)[:40]!r}, which is no list of numbers"
        if odd := [x for x in entries if x is not None and type(x) not in (int, float)]:
            return f"a list with {str(odd[0])[:40]!r} in it, which is no number"
    if any(abs(x or 0) >= 1e150 for x in values):
        return "a curve that is infinite"
    numbers = np.array(values, float)
    if np.isnan(numbers).all():
        return "a curve with no values"
    try:
        Curves([(range(len(values)) if positions is None else positions, numbers)])
    except ValueError as error:
        return f"no curve: {str(error).replace('curve 0', 'it')}"
    return Trace(
        None if positions is None else np.array(positions, float).tolist(), numbers.tolist()
    )


def from_json(value: Any) -> Value | str:
    """A list is a curve, and so is an object with the lists `positions` and `values`."""
    if isinstance(value, dict) and value.keys() == {"positions", "values"}:
        return trace_of(value["positions"], value["values"])
    if isinstance(value, list):
        return trace_of(None, value)
    if value is not None and type(value) not in (int, float):
        return f"{value!r}, which is not a number"
    return math.nan if value is None else float(str(value))


def to_json(value: Value) -> Any:
    if isinstance(value, Trace):
        return {"positions": value.positions, "values": list(map(to_json, value.values))}
    return None if math.isnan(value) else value


def has_value(value: Value) -> bool:
    return isinstance(value, Trace) or not math.isnan(value)


def column_of(values: Sequence[Value]) -> Any:
    """One output over the runs, as `fit` takes it. Among curves, a run without one has failed."""
    traces = [value if isinstance(value, Trace) else None for value in values]
    if not any(traces):
        return np.array(values, float)
    return Curves(
        each and (each.positions or range(len(each.values)), each.values) for each in traces
    )
