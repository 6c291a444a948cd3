"""The report's section on each entry, and its lists of runs."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._frames import bullets
from bayeschaos._report import pictures
from bayeschaos._report.charts import bars
from bayeschaos._report.entries import Entry
from bayeschaos._report.findings import Findings
from bayeschaos._report.markup import box, folded, side_by_side, table, tag
from bayeschaos._report.numbers import apart, estimate, number, of_input, share, with_unit
from bayeschaos._report.summary import grouped_notes, moments_of, percentiles_of
from bayeschaos._text import Quantity
from bayeschaos.checks import LeaveOneOut
from bayeschaos.goals import Goal
from bayeschaos.limits import Limit
from bayeschaos.posterior import Posterior

_NEXT_RUNS = 5
_MOST_ROWS = 1000
_MOST_COLUMNS = 40


def estimates(rows: Mapping[str, Quantity], spread: float = math.inf) -> str:
    lines = [(label, *estimate(quantity, spread)) for label, quantity in rows.items()]
    return table(("", "best estimate", "95% interval"), lines)


def section(
    posterior: Posterior, entry: Entry, limits: Sequence[float], left_out: LeaveOneOut
) -> Iterator[str]:
    yield from _one(posterior, entry, limits) if entry.single else _several(entry)
    if checked := [each for each in entry.outputs if not math.isnan(each.relative_error)]:
        worst = max(checked, key=lambda o: o.error if o.position else o.relative_error)
        k = entry.places[entry.outputs.index(worst)]
        y, residuals, variances = (
            each.reshape(len(each), -1)[:, k]
            for each in (posterior.y, left_out.residuals, left_out.variances)
        )
        words = (
            "As a check, each run was hidden in turn and predicted from the others. "
            + f"The prediction is worst for {worst.label}. " * (not entry.single)
            + f"The typical miss is {with_unit(number(worst.error), worst.unit)}, or "
            f"{share(worst.relative_error)} of the runs' own spread, and "
            f"{round(worst.coverage * worst.checked)} of {worst.checked} runs fall inside their "
            "95% intervals."
            + " That leaves out the runs in doubt."
            * bool(worst.diagnostics.doubted)
        )
        picture = pictures.misses(y, residuals, np.sqrt(variances), worst.label, worst.period)
        yield tag("h3", "How far to trust it")
        yield side_by_side([box("div", [tag("p", words), _notes(entry)]), picture])
    else:
        yield _notes(entry)


def _notes(entry: Entry) -> str:
    notes = grouped_notes(entry.outputs)
    return (
        bullets(notes[:12] + [f"And {len(notes) - 12} more."] * (len(notes) > 12)) if notes else ""
    )


def _one(posterior: Posterior, entry: Entry, limits: Sequence[float]) -> Iterator[str]:
    (output,), unit = entry.outputs, f" [{entry.unit}]" * bool(entry.unit)
    if entry.constant:
        return
    rows = {
        label + unit * ("share" not in label and "relative" not in label): quantity
        for label, quantity in (moments_of(output) | percentiles_of(output)).items()
        if not label.startswith("variance")
    }
    yield side_by_side(
        [estimates(rows, output.std.value), pictures.distribution(posterior, entry, limits)]
    )
    if not (ranked := entry.ranked()) or math.isinf(output.std.value):
        return
    yield tag("h3", f"What {entry.name} depends on")
    shared = "" if entry.dependent else " Inputs that act together each count that part."
    caption = f"Each input's share of the variance, with its 95% interval.{shared}"
    yield bars(
        [*ranked[:12], *([("random scatter", output.scatter)] if output.scatter else [])], caption
    )
    try:
        along = list(pictures.slices(posterior, entry))
    except ValueError:  # a derived quantity may have no prediction
        return
    words = (
        "The prediction and its 95% interval as one input moves, with the others at their medians."
    )
    yield box("div", along, style_="pictures small") + tag("p", words, "quiet") * bool(along)


def _several(entry: Entry) -> Iterator[str]:
    if not entry.outputs[0].position:
        yield tag("p", f"The {entry.name} are taken together.")
    ranked, charts = entry.ranked(), [pictures.bands(entry)]
    if ranked and entry.positions.shape[1] == 1:
        charts.append(pictures.shares_along(entry))
    elif ranked:
        charts.append(bars(ranked[:12], "Each input's share of the summed variances."))
    yield side_by_side(charts)
    header = ["output", "mean", "95% interval", "standard deviation", "95% interval"]
    rows = [
        [
            o.label,
            *estimate(o.mean, o.std.value),
            *estimate(o.std),
            *(estimate(q, o.std.value)[0] for q in o.quantiles.values()),
        ]
        for o in entry.outputs
    ]
    yield folded("The figures", table([*header, *percentiles_of(entry.outputs[0])], rows))


def next_runs(posterior: Posterior, goal: Goal, output: str | None) -> Iterator[str]:
    inputs = posterior.inputs
    try:
        points = inputs._points(posterior.suggest(_NEXT_RUNS, goal, output=output))[0]
    except ValueError as error:  # such as discrete inputs that are used up
        yield tag("p", f"No runs are suggested: {error}.")
        return
    yield tag("p", "These runs would teach most, best first.")
    rows = [list(map(of_input, inputs.values(), point)) for point in points.tolist()]
    yield table(list(map(inputs._label, inputs)), rows)


def runs(
    posterior: Posterior, found: Findings, entries: list[Entry], limits: Sequence[Limit]
) -> str:
    inputs, y = posterior.inputs, posterior._core.y
    names, alone = inputs.names[:_MOST_COLUMNS], [entry for entry in entries if entry.single]
    remarks: list[list[str]] = [[] for _ in y]
    for row in posterior._core.failed():
        remarks[row].append("failed")
    for row in {row for each in found.outputs for row in each.diagnostics.doubted}:
        remarks[row].append("in doubt")
    for limit in limits:
        k = posterior._layout.position(limit.output)
        for row in np.flatnonzero(limit._broken_by(y[:, k])).tolist():
            remarks[row].append(f"{posterior.outputs[k]} breaks its limit")

    def shown(values: Array) -> list[str]:
        known = values[~np.isnan(values)]
        step = np.ptp(np.quantile(known, [0.25, 0.75])) / 1000 if len(known) else 0
        return ["" if math.isnan(v) else apart(v, step) for v in values[:_MOST_ROWS].tolist()]

    columns = [
        *(
            inputs[name]._shown(x[:_MOST_ROWS]) if name in inputs._categories else shown(x)
            for name, x in zip(names, posterior._core.x.T, strict=False)
        ),
        *(shown(y[:, entry.places[0]]) for entry in alone),
    ]
    header = ["row", *map(inputs._label, names), *(entry.label for entry in alone), ""]
    rows = zip(map(str, found.rows), *columns, map("; ".join, remarks), strict=False)
    title = f"All {len(y)} runs" if len(y) <= _MOST_ROWS else f"The first {_MOST_ROWS} runs"
    title += f", with the first {_MOST_COLUMNS} inputs" * (len(names) < len(inputs))
    return folded(title, table(header, rows))
