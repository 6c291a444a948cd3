"""A posterior's description, with as few members of each mixture as give its error bars."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar, get_args

import numpy as np

from bayeschaos import _core
from bayeschaos._export import records
from bayeschaos._export.records import Member, Predictor
from bayeschaos._fit import Fit

R = TypeVar("R")

_BUDGET = 600_000  # numbers for all the members, unless one for each group takes more


def kinds_of(record: Any) -> dict[str, Any]:
    return {each.name: each.type for each in fields(record)}


def _built(record: type[R], given: dict[str, Any]) -> R:
    found, kinds = {}, kinds_of(record)
    for name, value in given.items():
        kind = kinds[name]
        if is_dataclass(kind):
            value = _built(kind, value[0])  # type: ignore[arg-type]
        elif isinstance(value, list):
            value = [_built(get_args(kind)[0], each) for each in value]
        found[name] = value
    return record(**found)


def parts_of(record: Any) -> Iterator[Any]:
    """The record, and every record and array within it."""
    yield record
    for value in (getattr(record, each.name) for each in fields(record)):
        if isinstance(value, np.ndarray):
            yield value
        elif is_dataclass(value) or isinstance(value, list):
            for each in value if isinstance(value, list) else [value]:
                yield from parts_of(each)


def numbers_in(*counted: Any) -> int:
    """Of records. Equal arrays are stored once, and so counted once."""
    arrays = (a for record in counted for a in parts_of(record) if isinstance(a, np.ndarray))
    return sum({hash(a.tobytes()): a.size for a in arrays}.values())


def predictor_of(posterior: Fit, outputs: Sequence[int] | None = None) -> Predictor:
    """Of these outputs, in rising order, with no error bars."""
    wanted = range(len(posterior.outputs)) if outputs is None else outputs
    return _built(Predictor, _core.describe_predictor(posterior._core, wanted))


def with_members(predictor: Predictor, posterior: Fit) -> Predictor:
    """With the error bars."""
    groups: list[records.Group] = []
    used = 0
    for k, group in enumerate(predictor.groups):
        members = _members(posterior._core, k, (_BUDGET - used) / (len(predictor.groups) - k))
        used += numbers_in(*members)
        groups.append(replace(group, members=members))
    return replace(predictor, groups=groups)


def _members(core: _core.Posterior, group: int, room: float) -> list[Member]:
    """A variance takes many numbers, so a weighted few stand for all. A mean takes few."""

    @cache
    def member(k: int) -> Member:
        return _built(Member, _core.describe_member(core, group, k))

    first = member(0)
    own = numbers_in(replace(first, kernels=(), features=()))  # the runs are shared
    members = []
    for shares in _core.describe_shares(core, group, int(room // max(own, 1))):
        found = replace(member(shares.pop("member")), **shares)
        members.append(found if found.variance_share else replace(found, factor=(), errors=()))
    return members


def buffer_sizes(predictor: Predictor) -> dict[str, int]:
    """Of each buffer of a Work."""
    parts, inputs = list(parts_of(predictor)), len(predictor.inputs)

    def most(kind: type[R], size: Any) -> int:
        return max((size(part) for part in parts if isinstance(part, kind)), default=0)

    table = most(records.Axes, lambda axes: int(axes.starts[-1]))
    rows = most(Member, lambda member: member.rows)
    nodes = most(records.Field, lambda field: len(field.shapes) // (1 + field.scores))
    knots = most(records.Field, lambda field: len(field.knots))
    amounts = most(records.Kernel, lambda kernel: len(kernel.amounts))
    return {
        **dict.fromkeys(("x", "t", "row_x", "row_t"), inputs),
        "y": predictor.outputs,
        "spread": 3 * predictor.outputs,
        "coordinates": inputs + most(records.Axes, lambda axes: len(axes.combinations)),
        **dict.fromkeys(("table", "row_table"), table),
        "design": most(records.Series, lambda series: series.size),
        "sums": max(amounts, most(records.Series, lambda series: series.columns)),
        **dict.fromkeys(("z", "latent", "unevenness"), predictor.latents),
        **dict.fromkeys(("latent_spread", "moments"), 3 * predictor.latents),
        "means": most(records.Map, lambda each: each.columns),
        **dict.fromkeys(("cross", "own"), rows),
        **dict.fromkeys(("curve", "variances"), nodes),
        **dict.fromkeys(("knots", "moves"), knots),
        "steps": most(records.Field, lambda field: len(field.positions)),
    }
