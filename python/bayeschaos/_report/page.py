"""One page for a colleague: the answer, how far to trust it, and what to run next."""

import math
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos import plot
from bayeschaos._frames import bullets
from bayeschaos._io.files import write_file
from bayeschaos._names import listed
from bayeschaos._report.findings import Findings, Influence, Output, findings
from bayeschaos._report.markup import page, picture, side_by_side, table, tag
from bayeschaos._report.summary import MOST_OUTPUTS, grouped_notes, moments_of, percent
from bayeschaos._text import Quantity, figures
from bayeschaos.goals import Goal
from bayeschaos.posterior import Posterior

_NEXT_RUNS = 5
_HEADER = "", "best estimate", "95% interval"


def write_report(
    posterior: Posterior,
    path: str | PathLike[str],
    found: Findings | None = None,
    answers: Mapping[str, Quantity] | None = None,
    goal: Goal = "surrogate",
    output: str | None = None,
    notes: Sequence[str] = (),
) -> None:
    """`answers` are those to a study's own goal, and come first, with their `notes`."""
    found = found or findings(posterior)
    inputs, outputs = posterior.inputs, found.outputs
    few = len(outputs) <= MOST_OUTPUTS
    subject = listed(posterior.outputs) if few else f"{found.size} outputs"
    parts = [
        tag(
            "p",
            f"From {max(each.runs for each in outputs)} runs of a simulator, whose inputs are "
            "uncertain. So few runs leave every figure somewhat open. Its 95% interval is the "
            "range that should hold the true figure 19 times in 20, and more runs would narrow it.",
            "quiet",
        ),
        tag("h2", "The answer"),
        *([_estimates(answers)] if answers else []),
        *(tag("p", line) for line in found.crashes),
        *([bullets(list(notes))] if notes else []),
        *(
            [p for each in outputs for p in _answer(posterior, each)]
            if few
            else _field(posterior, found)
        ),
        tag("h2", "How far to trust it"),
        *_trust(posterior, outputs, few),
        tag("h2", "What to run next"),
        *_next_runs(posterior, goal, output),
        tag("h2", "What was assumed"),
        tag(
            "p", "All of the above takes the simulator as right, and the inputs to vary like this."
        ),
        table(["input", "law"], [(inputs._label(name), repr(inputs[name])) for name in inputs]),
        tag("p", f"They are {'correlated' if found.dependent else 'independent of each other'}."),
        tag("footer", "Made by bayeschaos, with Bayesian polynomial chaos."),
    ]
    write_file(Path(path), page(f"Uncertainty of {subject}", parts).encode())


def _estimates(rows: Mapping[str, Quantity]) -> str:
    return table(_HEADER, [(label, *figures(quantity)) for label, quantity in rows.items()])


def _ranked(influence: Influence, dependent: bool) -> list[tuple[str, Quantity]]:
    shares = influence.shapley if dependent else influence.total
    known = [(name, share) for name, share in shares.items() if not math.isnan(share.value)]
    return sorted(known, key=lambda item: -item[1].value)


def _leader(ranked: list[tuple[str, Quantity]]) -> str:
    if len(ranked) < 2:
        return ""
    (name, share), (second, other) = ranked[:2]
    sure = (
        "The input that matters most is"
        if share.low > other.high
        else "The input that seems to matter most is"
    )
    return (
        f" {sure} {name}, with a part in {percent(share.value)} of the variance; "
        f"then comes {second}, with {percent(other.value)}."
    )


def _answer(posterior: Posterior, output: Output) -> Iterator[str]:
    name, ranked = output.name, _ranked(output.influence, posterior.inputs.dependent)
    if len(posterior.outputs) > 1:
        yield tag("h3", name)
    if not ranked or output.std.high == 0:
        yield tag("p", f"{name} is {figures(output.mean)[0]} in every run.", "lead")
        return
    if output.diagnostics.doubted:
        yield tag(
            "p",
            "Not every run fits in with the rest; the notes below name the odd ones. Until they "
            "are checked, these figures must allow for real spikes, and are very uncertain.",
            "verdict wary",
        )
    yield tag(
        "p",
        f"On average {name} is {figures(output.mean)[0]}, and it varies about that with a standard "
        f"deviation of {figures(output.std)[0]}.{_leader(ranked)}",
        "lead",
    )
    yield _estimates(moments_of(output))
    yield side_by_side(
        [
            picture(
                lambda f: plot.density(posterior, name, ax=f.subplots()),
                f"How likely each value of {name} is.",
            ),
            picture(
                lambda f: plot.sobol(posterior, name, ax=f.subplots()),
                "Which inputs cause the spread. Pinning down one with a long bar helps most.",
            ),
        ]
    )
    leading = [key for key, share in ranked[:3] if share.value > 0.01]

    def effects(figure: Any) -> None:
        panels = figure.subplots(1, len(leading), sharey=True, squeeze=False)[0]
        for key, ax in zip(leading, panels, strict=True):
            plot.main_effect(posterior, key, name, ax=ax).label_outer()

    if leading:
        caption = f"How the average of {name} would change if one input were known, with 95% bands."
        yield picture(effects, caption, (1 + 3 * len(leading), 2.8))


def _field(posterior: Posterior, found: Findings) -> Iterator[str]:
    ranked = _ranked(found.aggregated, found.dependent)
    yield tag("p", f"The {found.size} outputs are taken together.{_leader(ranked)}", "lead")
    pictures = [
        picture(
            lambda f: plot.field(posterior, ax=f.subplots()), "Each output's average and spread."
        )
    ]
    if ranked:
        pictures.append(
            picture(
                lambda f: plot.sobol(posterior, ax=f.subplots()), "Which inputs cause the spread."
            )
        )
    yield side_by_side(pictures)
    for series in posterior._layout.series[:MOST_OUTPUTS]:
        if series.positions.shape[1] < 2 < len(series.positions):
            yield _curve(posterior, series.name)
    rows = [(each.label, *figures(each.mean), *figures(each.std)) for each in found.outputs]
    header = ["output", "mean", "95% interval", "standard deviation", "95% interval"]
    title = "Every output" if len(rows) == found.size else f"{len(rows)} of the outputs"
    yield f"<details>{tag('summary', title)}{table(header, rows)}</details>"


def _curve(posterior: Posterior, name: str) -> str:
    return side_by_side(
        [
            picture(
                lambda f: plot.bands(posterior, name, ax=f.subplots()),
                f"Where {name} lies as the inputs vary.",
            ),
            picture(
                lambda f: plot.sobol_along(posterior, name, ax=f.subplots()),
                f"Which inputs cause the spread of {name}, position by position.",
            ),
        ]
    )


def _verdict(output: Output) -> str:
    inside = round(output.coverage * output.checked)
    wary = (
        output.relative_error > 0.5
        or output.coverage < 0.95 - 2 * math.sqrt(0.95 * 0.05 / output.runs)
        or output.diagnostics.doubted
        or not output.diagnostics.converged
    )
    return tag(
        "p",
        f"{'Take care' if wary else 'The check is passed'}: for {output.name}, the typical miss is "
        f"{output.error:.3g}, or {percent(output.relative_error)} of the runs' own spread, and "
        f"{inside} of {output.checked} runs fall inside their 95% intervals."
        + " That leaves out the runs in doubt."
        * bool(output.diagnostics.doubted),
        "verdict wary" if wary else "verdict",
    )


def _trust(posterior: Posterior, outputs: list[Output], few: bool) -> Iterator[str]:
    checked = [each for each in outputs if not math.isnan(each.relative_error)]
    if checked:
        worst = "" if few else " The output that is predicted worst is shown."
        yield tag(
            "p", f"As a check, each run was hidden in turn and predicted from the others.{worst}"
        )
    else:
        yield tag("p", "There are no differing runs to check the answer against.", "verdict wary")
    for each in checked if few else sorted(checked, key=lambda o: o.relative_error)[-1:]:
        yield _verdict(each)
        yield _check_pictures(posterior, each.name)
    if notes := grouped_notes(outputs):
        yield bullets(notes[:30] + [f"And {len(notes) - 30} more."] * (len(notes) > 30))


def _check_pictures(posterior: Posterior, name: str) -> str:
    return side_by_side(
        [
            picture(
                lambda f: plot.leave_one_out(posterior, name, ax=f.subplots()),
                "Each miss, with its claimed error bar. About 19 bars in 20 should cross the line.",
            ),
            picture(
                lambda f: plot.coverage(posterior, name, ax=f.subplots()),
                "Honest error bars follow the diagonal. Below the grey band, they are too narrow.",
            ),
        ]
    )


def _next_runs(posterior: Posterior, goal: Goal, output: str | None) -> Iterator[str]:
    try:
        points = posterior.suggest(_NEXT_RUNS, goal, output=output)
    except ValueError as error:  # such as discrete inputs that are used up
        yield tag("p", f"No runs are suggested: {error}.")
        return
    yield tag("p", "These runs would teach most, best first. None repeats a run that is done.")
    yield table(
        list(map(posterior.inputs._label, posterior.inputs)),
        [
            [_rounded(posterior, k, v) for k, v in enumerate(row)]
            for row in posterior.inputs._points(points)[0]
        ],
    )


def _rounded(posterior: Posterior, column: int, value: float) -> str:
    """To five digits of itself or of the input's spread, unless that leaves its law."""
    law = posterior.inputs[posterior.inputs.names[column]]
    if law._core.categories:
        return str(law._shown(value))
    size = min(float(np.ptp(law.quantile([0.1, 0.9]))), abs(value))
    rounded = round(value, 4 - math.floor(math.log10(size))) if size else value
    return f"{value if law._core.atoms or law.cdf(rounded) in (0, 1) else rounded:.12g}"
