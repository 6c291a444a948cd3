"""A posterior's description, with as few members of each mixture as give its error bars."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar, get_args

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array
from bayeschaos._export import records
from bayeschaos._export.records import Member, Predictor
from bayeschaos._fit import Fit

R = TypeVar("R")

_BUDGET = 600_000  # numbers for all the members, unless one for each group takes more
_TOLERANCE = 0.04  # in a variance
_POINTS = 800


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


class Tally:
    """Counts the numbers in records. Equal arrays are stored once, and so counted once."""

    def __init__(self, *counted: Any) -> None:
        self._sizes: dict[int, int] = {}
        for record in counted:
            self.takes(record, np.inf)

    @property
    def numbers(self) -> int:
        return sum(self._sizes.values())

    def takes(self, record: Any, most: float) -> bool:
        """Adds the record, unless that would pass the limit."""
        own = {hash(a.tobytes()): a.size for a in parts_of(record) if isinstance(a, np.ndarray)}
        if fits := sum((self._sizes | own).values()) <= most:
            self._sizes |= own
        return fits


def predictor_of(posterior: Fit, outputs: Sequence[int] | None = None) -> Predictor:
    """Of these outputs, in rising order, with no error bars."""
    wanted = range(len(posterior.outputs)) if outputs is None else outputs
    return _built(Predictor, _core.describe_predictor(posterior._core, wanted))


def with_members(predictor: Predictor, posterior: Fit) -> Predictor:
    """With the error bars."""
    gated = [any(isinstance(p, records.Gate) for p in parts_of(g)) for g in predictor.groups]
    x, tally, groups = _test_points(posterior, any(gated)), Tally(), []
    for k, group in enumerate(predictor.groups):
        room = (_BUDGET - tally.numbers) / (len(predictor.groups) - k)
        members = _members(posterior._core, k, x, tally, room, gated[k])
        groups.append(replace(group, members=members))
    return replace(predictor, groups=groups)


def _test_points(posterior: Fit, gated: bool) -> Array:
    """Over the laws, and beside some runs, where the error bars are narrow.

    With regimes, as many more lie where they are widest, which is along the boundaries.
    """
    inputs = posterior.inputs
    x, runs = inputs._sample(_POINTS).copy(), posterior._core.x
    runs = runs[inputs._admit(runs).all(axis=1)][: _POINTS // 10]
    continuous = np.array([not law._core.atoms for law in inputs.values()])
    x[: len(runs)] = np.where(continuous, runs + 0.1 * (x[: len(runs)] - runs), runs)
    if not gated:
        return x
    more = inputs._sample(min(10 * _POINTS, 10_000_000 // len(posterior.outputs)), 1)
    stds = posterior._core.predict(more, posterior._layout.threads).std.reshape(len(more), -1)
    widest = np.argsort(-(stds / (np.median(stds, axis=0) + 1e-300)).max(axis=1))
    return np.vstack([x, more[widest[:_POINTS]]])


def _members(
    core: _core.Posterior, group: int, x: Array, tally: Tally, room: float, gated: bool
) -> list[Member]:
    """A variance takes many numbers, so a weighted few stand for all. A mean takes few."""
    variances, squares = _core.member_spreads(core, group, x)
    count, most = variances.shape[1], tally.numbers + room
    whole = (variances + squares).mean(axis=1, keepdims=True) + 1e-300
    variances, squares = variances / whole, squares / whole

    @cache
    def member(k: int) -> Member:
        return _built(Member, _core.describe_member(core, group, k))

    def mean_of(k: int) -> Member:
        return replace(member(k), factor=(), errors=())

    # Each member has a boundary of its own, so none can stand for another there.
    if (
        gated
        and count * (Tally(member(0), member(count - 1)).numbers - Tally(member(0)).numbers) < room
    ):
        equal = dict.fromkeys(("gap_share", "variance_share", "std_share"), 1 / count)
        for k in range(count):
            tally.takes(member(k), np.inf)
        return [replace(member(k), **equal) for k in range(count)]

    # The two kinds are taken in turn, by which would mend more.
    both, target = np.hstack([variances, squares]), np.ones(len(x))
    chosen: list[int] = []
    shares, left = np.empty(0), target
    free = set(range(2 * count))
    while free and abs(left).max() > _TOLERANCE:
        gains = left @ both / (np.linalg.norm(_unexplained(both, chosen), axis=0) + 1e-6)
        best = max(free if chosen else range(count), key=gains.__getitem__)
        free.remove(best)
        part = member(best) if best < count else mean_of(best - count)
        if not tally.takes(part, most if chosen else np.inf):
            free -= set(range(count) if best < count else range(count, 2 * count))
            continue
        chosen.append(best)
        shares = _positive_fit(both[:, chosen], target)
        left = target - both[:, chosen] @ shares
    used = {k: float(share) for k, share in zip(chosen, shares, strict=True) if share > 0}
    full = [k for k in used if k < count]
    stds = np.sqrt(variances)
    of_stds = dict(zip(full, _positive_fit(stds[:, full], stds.mean(axis=1)), strict=True))
    return [
        replace(
            member(k) if k in used else mean_of(k),
            variance_share=used.get(k, 0),
            std_share=float(of_stds.get(k, 0)),
            gap_share=used.get(k + count, 0),
        )
        for k in sorted({k % count for k in used})
    ]


def _unexplained(columns: Array, chosen: list[int]) -> Array:
    basis = np.linalg.qr(columns[:, chosen])[0]
    left: Array = columns - basis @ (basis.T @ columns)
    return left


def _positive_fit(columns: Array, target: Array) -> Array:
    """Least squares, from which the most negative weight is dropped until there is none."""
    weights, kept = np.zeros(columns.shape[1]), np.arange(columns.shape[1])
    while len(kept) and (own := np.linalg.lstsq(columns[:, kept], target)[0]).min() < 0:
        kept = np.delete(kept, own.argmin())
    weights[kept] = own if len(kept) else 0
    return weights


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
