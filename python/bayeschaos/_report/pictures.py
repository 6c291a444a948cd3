"""The report's pictures of one entry."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._report.charts import Chart, Scale
from bayeschaos._report.entries import Entry
from bayeschaos._report.findings import LEVELS
from bayeschaos._report.numbers import number
from bayeschaos.laws import Law
from bayeschaos.posterior import Posterior

_COLOURS = "blue", "orange", "green", "purple", "grey"


def _unwrapped(values: Array, centre: Any, period: float) -> Array:
    """Angles within half a turn of a centre, so that a picture has no false jump."""
    return np.asarray(values - period * np.round((values - centre) / period) if period else values)


def levels_of(entry: Entry) -> Array:
    """(3, outputs) The 5th, 50th and 95th percentiles; or the mean and a standard deviation."""
    if entry.outputs[0].quantiles:
        levels = np.array([[o.quantiles[p].value for o in entry.outputs] for p in LEVELS])
        return _unwrapped(levels, levels[1], entry.outputs[0].period)
    mean, std = np.transpose([(each.mean.value, each.std.value) for each in entry.outputs])
    return np.array([mean - std, mean, mean + std])


def strip(entry: Entry, limits: Sequence[float]) -> str:
    """The range of one output, beside its limits."""
    low, median, high = levels_of(entry)[:, 0]
    chart = Chart(Scale(low, high, limits, margin=0.08), None, ("", ""), (300, 52))
    chart.band([low, high], 0.2, 0.8)
    chart.line([median, median], [0.2, 0.8])
    for limit in limits:
        chart.limit(limit)
    return chart.figure()


def histogram(
    values: Array,
    label: str,
    caption: str,
    limits: Sequence[float] = (),
    also: Sequence[float] = (),
    width: int = 420,
) -> str:
    ends = np.quantile(values, [0.001, 0.995])
    chart = Chart(
        Scale(ends, limits, also, margin=0.04), None, (label, ""), (width, width * 3 // 7)
    )
    step = max(ends[1] - ends[0], (chart.x.high - chart.x.low) / 100) / 36
    step = np.ceil(step) if (values % 1 == 0).all() else step
    edges = ends[0] - step / 2 + step * np.arange(38)
    counts = np.histogram(values, edges)[0]
    chart.band(
        edges.repeat(2)[1:-1], 0, 0.95 * counts.repeat(2) / max(counts.max(), 1), "solid blue"
    )
    for limit in limits:
        chart.limit(limit)
    return chart.figure(caption)


def distribution(posterior: Posterior, entry: Entry, limits: Sequence[float]) -> str:
    own = posterior if len(posterior.outputs) == 1 else posterior[entry.places[0]]
    inputs, random = posterior.inputs, np.random.default_rng(0)
    x = inputs._core.from_scores(random.normal(size=(20_000, len(inputs))))
    values = own.simulate(x[:2000], 16) if entry.outputs[0].diagnostics.random else own(x)
    values = _unwrapped(values, levels_of(entry)[1, 0], entry.outputs[0].period)
    return histogram(
        values.ravel(), entry.label, f"How likely each value of {entry.name} is.", limits
    )


def values_along(law: Law, count: int) -> Array:
    """Evenly over all but the far tails of an input; or its own values, if it has few."""
    points = law._core.points
    if 0 < law._core.atoms <= count:
        return np.array(points)
    if law._core.atoms:
        return np.unique(law.quantile(np.linspace(0, 1, count)))
    ends, bulk = law.quantile([0, 1]), law.quantile([0.001, 0.999])
    low, high = ends if np.ptp(ends) < 2 * np.ptp(bulk) else bulk
    wide = low > 0 and law.quantile(0.5) < low + (high - low) / 8
    values: Array = (np.geomspace if wide else np.linspace)(low, high, count)
    return values


def scale_along(law: Law, values: Array) -> Scale:
    if names := law._core.categories:
        return Scale(-0.5, len(names) - 0.5, names=names)
    return Scale.over_decades(values, 0.05 if law._core.atoms else 0)


def typical_point(posterior: Posterior) -> Array:
    return np.array([law.quantile(0.5) for law in posterior.inputs.values()])


def slices(posterior: Posterior, entry: Entry) -> Iterator[str]:
    """Along each leading input, with the others at their medians."""
    inputs, found = posterior.inputs, []
    for name in (key for key, share in entry.ranked()[:3] if share.value > 0.01):
        along = values_along(inputs[name], 41)
        x = np.tile(typical_point(posterior), (len(along), 1))
        x[:, inputs._position(name)] = along
        predicted = posterior.predict(x)
        parts = np.reshape([predicted.value, *predicted.interval()], (3, len(x), -1))
        own, period = parts[..., entry.places[0]], entry.outputs[0].period
        found.append(
            (name, along, own - own[0] + _unwrapped(own[0], levels_of(entry)[1, 0], period))
        )
    for name, along, (value, low, high) in found:
        y = Scale(*(each[2] for each in found), margin=0.04)
        labels = inputs._label(name), entry.label
        chart = Chart(scale_along(inputs[name], along), y, labels, (300, 200))
        if 0 < inputs[name]._core.atoms <= len(along):
            chart.whiskers(along, low, high, "blue")
            chart.dots(along, value)
        else:
            chart.band(along, low, high)
            chart.line(along, value)
        yield chart.figure()


def misses(y: Array, residuals: Array, stds: Array, label: str, period: float) -> str:
    """Each run against what the others predict, for at most 300 of them."""
    some = np.flatnonzero(~np.isnan(residuals))
    some = some[:: max(len(some) // 300, 1)]
    y, miss, reach = (y - residuals)[some], residuals[some], 1.96 * stds[some]
    size = max(abs(miss).max(), np.quantile(reach, 0.9))
    labels = f"predicted {label}", "the run less its prediction"
    x = Scale(y, margin=0.03) if period else Scale.over_decades(y, 0.03)
    chart = Chart(x, Scale(-size, size, margin=0.1), labels, (420, 220))
    chart.whiskers(y, miss - reach, miss + reach)
    chart.line([y.min(), y.max()], 0, "thin black")
    inside = abs(miss) <= reach
    chart.dots(y[inside], miss[inside], key="inside its interval")
    chart.dots(y[~inside], miss[~inside], "red", "outside")
    return chart.figure("Each miss, with its error bar. About 19 bars in 20 should cross the line.")


def bands(entry: Entry, small: bool = False) -> str:
    positions, levels = entry.positions, levels_of(entry)
    if positions.shape[1] > 1:
        return _map(entry, levels[1], small)
    order = np.argsort(positions[:, 0], kind="stable")
    x, (low, middle, high) = positions[order, 0], levels[:, order]
    scales = Scale.over_decades(x), Scale(levels, margin=0.04)
    chart = (
        Chart(*scales, ("", ""), (300, 110)) if small else Chart(*scales, (entry.axis, entry.label))
    )
    keys = (
        ("9 cases in 10", "median")
        if entry.outputs[0].quantiles
        else ("one standard deviation", "mean")
    )
    chart.band(x, low, high, key="" if small else keys[0])
    chart.line(x, middle, key="" if small else keys[1])
    return chart.figure("" if small else f"Where {entry.name} lies as the inputs vary.")


def _map(entry: Entry, values: Array, small: bool) -> str:
    """Over the first two coordinates of a field in space."""
    x, y = entry.positions.T[:2]
    labels, size = (("", ""), (300, 110)) if small else (("position", entry.label), (420, 260))
    chart = Chart(Scale(x, margin=0.03), Scale(y, margin=0.04), labels, size)
    cuts = np.linspace(values.min(), values.max(), 6)
    for k in range(5):
        own = np.digitize(values, cuts[1:-1]) == k
        key = "" if small else f"{number(cuts[k])} to {number(cuts[k + 1])}"
        chart.dots(x[own], y[own], f"shade{k}", key)
    return chart.figure("" if small else f"The typical value of {entry.name} at each position.")


def shares_along(entry: Entry) -> str:
    order = np.argsort(entry.positions[:, 0], kind="stable")
    x, outputs = entry.positions[order, 0], [entry.outputs[k] for k in order]
    stds = np.array([each.std.value for each in outputs])
    chart = Chart(Scale.over_decades(x), Scale(0, 100), (entry.axis, "share of the variance [%]"))
    # Shares of next to nothing would only be noise.
    shown = np.where(stds > 1e-3 * stds.max(), x, np.nan)
    for (name, _), colour in zip(entry.ranked(), _COLOURS, strict=False):
        chart.line(
            shown, [100 * entry.shares(o.influence)[name].value for o in outputs], colour, name
        )
    return chart.figure(f"Which inputs cause the spread of {entry.name}, position by position.")
