"""Curves that each have positions of their own."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, flat, frozen

_MOST_POSITIONS = 1000


class Curves:
    """One (positions, values) for each run, or None for a run that failed.

    Runs may have different positions, and may end early. They are brought onto one grid,
    `positions`, on which `values` is (runs, positions) and NaN where a run has none.
    """

    __slots__ = ("_runs", "positions", "values")

    def __init__(self, runs: Iterable[tuple[Any, Any] | None]) -> None:
        self._runs = [_checked(run, number) for number, run in enumerate(runs)]
        grids = [positions for positions, _ in self._runs if len(positions)]
        if not grids:
            raise ValueError("no run has a curve")
        self.positions: Array = frozen(_common_grid(grids))
        self.values: Array = frozen(self.at(self.positions))

    def at(self, positions: Any) -> Array:
        """Each run's values at these positions, by cubic interpolation, with a row for each run.

        They are NaN in a gap, and outside a run's own positions.
        """
        wanted = flat(positions, "positions")
        return np.array([_resampled(*run, wanted) for run in self._runs])

    def _readings(self) -> tuple[Array, Array]:
        """Every position that any has, and (repeats, positions) the values as they were given."""
        positions, values = map(np.concatenate, zip(*self._runs, strict=True))
        positions, values = positions[~np.isnan(values)], values[~np.isnan(values)]
        order = np.argsort(positions, kind="stable")
        distinct, firsts, places = np.unique(
            positions[order], return_index=True, return_inverse=True
        )
        repeats = np.arange(len(order)) - firsts[places]
        table = np.full((repeats.max(initial=0) + 1, len(distinct)), np.nan)
        table[repeats, places] = values[order]
        return distinct, table

    def _within(self, positions: Array) -> bool:
        rounding = _rounding(self.positions)
        return bool(
            positions.min() - rounding <= self.positions[0]
            and self.positions[-1] <= positions.max() + rounding
        )

    def __len__(self) -> int:
        return len(self._runs)

    def __repr__(self) -> str:
        return f"<Curves: {len(self)} runs, on {len(self.positions)} positions>"


def _checked(run: Any, number: int) -> tuple[Array, Array]:
    """In rising order."""
    if run is None:
        return np.empty(0), np.empty(0)
    if not hasattr(run, "__len__") or len(run) != 2:
        raise ValueError(f"curve {number} must be a pair (positions, values), or None if it failed")
    positions, values = (flat(each, f"curve {number}") for each in run)
    if len(positions) != len(values) or not np.isfinite(positions).all():
        raise ValueError(
            f"curve {number} has {len(values)} values, and needs a finite position for each"
        )
    if np.isinf(values).any():
        raise ValueError(
            f"curve {number} has an infinite value; if the run failed there, write NaN"
        )
    steps = np.diff(positions)
    if (steps < 0).any() and (steps > 0).any():
        turn = positions[1:][steps * steps[steps != 0][0] < 0][0]
        raise ValueError(f"the positions of curve {number} turn back at {turn:g}; sort them")
    order = slice(None, None, -1 if (steps < 0).any() else 1)
    return positions[order].copy(), values[order].copy()


def _rounding(positions: Array) -> float:
    return 1e-9 * float(np.diff(positions).mean()) if len(positions) > 1 else 0


def _common_grid(grids: list[Array]) -> Array:
    """All the runs' positions if they share them; or else as dense as those are together."""
    pooled = np.sort(np.concatenate(grids))
    longest = np.unique(max(grids, key=len))
    distinct = pooled[np.diff(pooled, prepend=-np.inf) > _rounding(longest)]
    if len(distinct) <= 1.5 * len(longest):
        return distinct
    count = max(min(3 * len(longest), _MOST_POSITIONS), len(longest))
    return np.unique(np.quantile(distinct, np.linspace(0, 1, count)))


def _resampled(positions: Array, values: Array, wanted: Array) -> Array:
    known = ~np.isnan(values)
    if not known.any():
        return np.full(len(wanted), np.nan)
    rounding = _rounding(positions)
    inside = (wanted >= positions[0] - rounding) & (wanted <= positions[-1] + rounding)
    inside &= np.interp(wanted, positions, known.astype(float)) > 1 - 1e-6
    # Two values at one position are a jump, as at an event, which no piece may span.
    positions, values, found = positions[known], values[known], np.empty(len(wanted))
    starts = np.flatnonzero(np.diff(positions, prepend=positions[0]) == 0)
    parts = np.maximum(np.searchsorted(positions[starts], wanted + rounding) - 1, 0)
    if not rounding:
        parts[:] = len(starts) - 1
    for part in np.unique(parts):
        own = slice(starts[part], starts[part + 1] if part + 1 < len(starts) else None)
        found[parts == part] = _core.resample(positions[own], values[own], wanted[parts == part])
    return np.where(inside, found, np.nan)
