"""A posterior in words and small tables, for a terminal."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from bayeschaos._names import listed
from bayeschaos._report.findings import MOST_OUTPUTS, Findings, Help, Influence, Output
from bayeschaos._text import (
    Quantity,
    estimates_table,
    figures,
    notes_section,
    printable,
    text_table,
)

_MOST_INPUTS = 12


def render(findings: Findings) -> str:
    lead = [*findings.crashes, ""] if findings.crashes else []
    return "\n".join([*lead, _all_outputs(findings)])


def _all_outputs(findings: Findings) -> str:
    if len(findings.outputs) <= MOST_OUTPUTS:
        return "\n\n".join(_one_output(output, findings.dependent) for output in findings.outputs)
    # A few numbers beside curves are shown in full.
    numbers = [output for output in findings.outputs if not output.position]
    if len(numbers) > MOST_OUTPUTS:
        numbers = []
    own = (_one_output(output, findings.dependent) for output in numbers)
    return "\n\n".join([_many_outputs(findings), *own])


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def _share(quantity: Quantity) -> tuple[str, str]:
    return f"{quantity.value:.3f}", f"{quantity.low:.3f} to {quantity.high:.3f}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{100 * share:.2g}%"


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"


def _heading(name: str, output: Output, inputs: int) -> str:
    failed = f" ({len(output.failed)} more failed)" if output.failed else ""
    gradients, observations = output.diagnostics.gradients, output.diagnostics.observations
    extras = f", {gradients} with gradients" if gradients else ""
    extras += f", {_count(observations, 'observation')}" if observations else ""
    return f"{name}: {_count(output.runs, 'run')}{failed}{extras}, {_count(inputs, 'input')}"


def _cheaper(cheaper: Help) -> list[str]:
    scale, interval = figures(cheaper.scale)
    known = f"{scale} ({interval})" if cheaper.scale.std > 0 else f"{scale}, as given"
    alone = ", and the runs are too few for a fit without it"
    if cheaper.error_alone > 0:
        gain = cheaper.error_alone / cheaper.error
        used = not (cheaper.contradicted and cheaper.scale.low <= 0 <= cheaper.scale.high)
        verdict = f"it helped, {_times(gain)} times" if gain > 1.15 and used else "it did not help"
        alone = f", and {cheaper.error_alone:.3g} without it: {verdict}"
    return [
        "",
        "The cheaper model",
        f"  scale {known}; it leaves {percent(cheaper.discrepancy)} of the variance unexplained",
        f"  expected error of a prediction {cheaper.error:.3g}{alone}",
    ]


def moments_of(output: Output) -> dict[str, Quantity]:
    moments = {"mean": output.mean, "standard deviation": output.std, "variance": output.variance}
    if output.std_with_noise:
        moments = {
            "mean": output.mean,
            "standard deviation, without noise": output.std,
            "standard deviation, with noise": output.std_with_noise,
            "variance, without noise": output.variance,
        }
    if output.noise:
        moments["scatter (std)" if output.scatter else "noise (std)"] = output.noise
    if output.scatter:
        moments["scatter's share of the variance"] = output.scatter
    if output.gradient_error:
        moments["gradients' relative error"] = output.gradient_error
    return moments


def percentiles_of(output: Output) -> dict[str, Quantity]:
    def name(level: float) -> str:
        digits = f"{100 * level:.12g}"
        last = "" if "." in digits or "e" in digits or digits[-2:-1] == "1" else digits[-1]
        return f"{digits}{ {'1': 'st', '2': 'nd', '3': 'rd'}.get(last, 'th') } percentile"

    return {"median" if p == 0.5 else name(p): q for p, q in output.quantiles.items()}


def _one_output(output: Output, dependent: bool) -> str:
    relative = output.relative_error
    share = "" if math.isnan(relative) else f", {percent(relative)} of the runs' standard deviation"
    lines = [
        _heading(printable(output.label), output, len(output.influence.total)),
        "",
        *estimates_table(moments_of(output) | percentiles_of(output)),
        "",
        *_influence(output.influence, dependent, "the variance"),
        *(_cheaper(output.cheaper) if output.cheaper else []),
    ]
    if output.runs:
        lines += [
            "",
            "Each run left out, and predicted from the others",
            f"  typical error {output.error:.3g}{share}",
            f"  {round(output.coverage * output.checked)} of {output.checked} inside their 95% "
            "intervals",
        ]
    return "\n".join(lines + notes_section(output.notes))


def _influence(influence: Influence, dependent: bool, whole: str) -> list[str]:
    if not influence.total:
        return ["The indices of so many outputs are past the limit; fit fewer to rank the inputs."]
    if any(math.isnan(index.value) for index in influence.total.values()):
        return ["Sobol' indices are undefined, because the output does not vary."]
    columns = {"first": influence.first, "total": influence.total}
    title = [f"Inputs by share of {whole} (Sobol' indices: first-order alone, total with others)"]
    if dependent:
        columns = {"Shapley": influence.shapley, **columns}
        title = [
            f"Inputs by share of {whole} (Shapley effects, because the inputs are dependent;",
            "Sobol's first-order index includes an input's correlations, and the total does not)",
        ]
    key = influence.shapley if dependent else influence.total
    ranked = sorted(key, key=lambda name: -key[name].value)
    shown = ranked if len(ranked) <= _MOST_INPUTS + 1 else ranked[:_MOST_INPUTS]
    header = ["input", *(text for label in columns for text in (label, "95% interval"))]
    rows = [
        [printable(n), *(text for c in columns.values() for text in _share(c[n]))] for n in shown
    ]
    lines = title + text_table([header, *rows])
    if rest := ranked[len(shown) :]:
        kind = "Shapley effects" if dependent else "total indices"
        lines.append(f"  and {len(rest)} more, with {kind} of {key[rest[0]].value:.3f} or less")
    return lines


def _many_outputs(findings: Findings) -> str:
    outputs = findings.outputs
    places = np.unique(np.linspace(0, len(outputs) - 1, 16).round().astype(int)).tolist()
    levels = outputs[0].quantiles if all(each.quantiles for each in outputs) else {}
    header = "output", "mean", "95% interval", "std", "95% interval"
    rows = [
        (
            printable(o.label),
            *figures(o.mean),
            *figures(o.std),
            *(figures(o.quantiles[p])[0] for p in levels),
        )
        for o in (outputs[k] for k in places)
    ]
    lines = [
        _heading(
            f"{findings.size} outputs",
            min(outputs, key=lambda output: output.runs),
            findings.inputs,
        ),
        "",
        *text_table([(*header, *(percentiles_of(outputs[0]) if levels else ())), *rows]),
        *(
            [f"  and {findings.size - len(rows)} more between these"]
            if len(rows) < findings.size
            else []
        ),
        "",
        *_influence(findings.aggregated, findings.dependent, "the summed variances"),
    ]
    if varying := [output for output in outputs if not math.isnan(output.relative_error)]:
        worst = max(varying, key=lambda output: output.relative_error)
        median = float(np.median([output.relative_error for output in varying]))
        lines += [
            "",
            "Each run left out, and predicted from the others",
            f"  typical error {percent(median)} of the runs' standard deviation as a median,",
            f"  and {percent(worst.relative_error)} for the worst, {printable(worst.label)}",
            f"  {np.mean([output.coverage for output in varying]):.0%} inside their 95% intervals",
        ]
    if gains := [
        o.cheaper.error_alone / o.cheaper.error
        for o in varying
        if o.cheaper and o.cheaper.error_alone > 0
    ]:
        lines += [
            "",
            f"The cheaper model helped {_times(float(np.median(gains)))} times, as a median.",
        ]
    return "\n".join(lines + notes_section(grouped_notes(outputs)))


def grouped_notes(outputs: Sequence[Output]) -> list[str]:
    """Each once, the commonest first, with the outputs that it is about."""
    owners = defaultdict(list)
    for output in outputs:
        for note in output.notes:
            owners[note].append(output.name)
    sizes = Counter(output.position[0] for output in outputs if output.position)
    series = {output.name: output.position[0] for output in outputs if output.position}

    def about(names: list[str]) -> str:
        """A curve is named once, if the note is about all of it."""
        counts = Counter(map(series.get, names))
        whole = {name for name, size in sizes.items() if counts[name] == size}
        return listed(dict.fromkeys(series[n] if series.get(n) in whole else n for n in names), 3)

    return [
        note if len(names) == len(outputs) else f"{about(names)}: {note}"
        for note, names in sorted(owners.items(), key=lambda item: -len(item[1]))
    ]
