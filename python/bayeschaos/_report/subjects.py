"""The report's sections on an optimum, a front, failures, crashes and a calibration."""

from collections.abc import Iterator

import numpy as np

from bayeschaos._frames import bullets
from bayeschaos._report import pictures
from bayeschaos._report.answers import Answer
from bayeschaos._report.charts import Chart, Scale, bars
from bayeschaos._report.details import estimates
from bayeschaos._report.markup import box, side_by_side, table, tag
from bayeschaos._report.numbers import (
    chance,
    chances,
    estimate,
    near_input,
    number,
    of_input,
    with_unit,
)
from bayeschaos._text import quantities
from bayeschaos.calibration import Calibration
from bayeschaos.choices import category_chances, chance_lines
from bayeschaos.laws import Categorical
from bayeschaos.limits import Failure, kept_by, limits_of
from bayeschaos.optimum import Optimum, Pareto
from bayeschaos.posterior import Posterior


def of_answer(answer: Answer) -> Iterator[str]:
    if isinstance(answer.subject, Optimum):
        yield from _optimum(answer.subject)
    elif isinstance(answer.subject, Pareto):
        yield from _front(answer.subject)
    elif isinstance(answer.subject, Failure):
        yield from _failure(answer.subject, len(answer.limits))
    elif answer.rows:
        yield from (tag("h2", "The answer"), estimates(answer.rows))
    if answer.notes:
        yield bullets(
            note.replace("`suggest` gives", "this page suggests") for note in answer.notes
        )


def _optimum(best: Optimum[Posterior]) -> Iterator[str]:
    posterior, inputs = best.posterior, best.posterior.inputs
    yield tag("h2", "The best design")
    if not best.feasible:
        return
    value = with_unit(number(best.value, 6), posterior.output(best.output).unit)
    kept = "; ".join(each._words(posterior._layout) for each in limits_of(best.limits))
    source = "This design is the fit's prediction, and was not run." if best.predicted else ""
    averaged = "average " * bool(np.isnan(best.location.value).any())
    lead = (
        f"The {'greatest' if best.maximised else 'least'} {averaged}{best.output} so far is {value}"
    )
    rarely = ", but for the chances below" * bool(best._chances())
    yield tag("p", f"{lead}{f', where {kept}{rarely}' * bool(kept)}. {source}", "lead")
    places, rows = best._locations(), []
    for (name, law), x in zip(inputs.items(), inputs._points(best.x)[0][0].tolist(), strict=True):
        if name in places:
            rows.append([inputs._label(name), of_input(law, x), estimate(places[name])[1]])
        elif name in best.categories:
            likely = ", ".join(f"{k} {p:.0%}" for k, p in list(best.categories[name].items())[:3])
            rows.append([name, of_input(law, x), likely])
    label = posterior._label(best.output)
    rows.append([label, number(best.value, 6), estimate(quantities(best.extreme)[0])[1]])
    k = posterior._layout.position(best.output)
    y, allowed = posterior._core.y[:, k], kept_by(posterior.y, best.limits, posterior._layout)[:, k]
    order = np.arange(1, len(y) + 1)
    chart = Chart(
        Scale(order, margin=0.02), Scale.over_decades(y, 0.05), ("run", label), (420, 200)
    )
    chart.dots(order, np.where(np.isnan(allowed), y, np.nan), "red", "breaks a limit" * bool(kept))
    chart.dots(order, allowed, "grey", "run")
    so_far = (np.fmax if best.maximised else np.fmin).accumulate(allowed)
    chart.line(order.repeat(2)[1:], so_far.repeat(2)[:-1], key="best run so far")
    header = "", "best so far", "the true optimum (95% interval)"
    yield side_by_side([table(header, rows), chart.figure()])
    if broken := best._chances():
        yield from (tag("h3", "The chance of breaking each limit there"), estimates(broken))


def _front(front: Pareto[Posterior]) -> Iterator[str]:
    posterior, inputs = front.posterior, front.posterior.inputs
    yield tag("h2", "The best trade-offs")
    if not len(front.x):
        return
    labels = list(map(posterior._label, front.objectives))
    y = posterior._core.y[:, list(map(posterior._layout.position, front.objectives[:2]))].T
    chart = Chart(Scale(y[0], margin=0.04), Scale(y[1], margin=0.04), (labels[0], labels[1]))
    chart.dots(y[0], y[1], "grey", "run")
    chart.dots(front.value[:, 0], front.value[:, 1], key="on the front")
    rows = [
        [*(number(v, 5) for v in values), *map(of_input, inputs.values(), x)]
        for x, values in zip(inputs._points(front.x)[0].tolist(), front.value, strict=True)
    ]
    yield side_by_side([table([*labels, *map(inputs._label, inputs)], rows), chart.figure()])


def _failure(found: Failure, limits: int) -> Iterator[str]:
    which = "the limit" if limits == 1 else "any of the limits"
    inputs, (probability, beta) = found._layout.inputs, found._rows().values()
    yield tag("h2", "How it would fail")
    yield tag(
        "p",
        f"The chance of breaking {which} is {chance(probability.value)}, which is a "
        f"reliability index of {number(beta.value)}. {chances(probability)}",
    )
    if len(found.design_points):
        points = inputs._points(found.design_points)[0][:4].T.tolist()
        shares = sorted(
            zip(inputs, quantities(found.importance), points, strict=True),
            key=lambda s: -s[1].value,
        )[:12]
        rows = [[inputs._label(n), *(near_input(inputs[n], v) for v in x)] for n, _, x in shares]
        header = [
            "input",
            "most likely point of failure",
            *["another region"] * (len(points[0]) - 1),
        ]
        causes = bars([each[:2] for each in shares], "Each input's share in causing failures.")
        yield side_by_side([table(header, rows), causes])


def of_crashes(posterior: Posterior) -> str:
    """In the two inputs that differ most between the runs that crashed and the others."""
    inputs, x = posterior.inputs, posterior._core.x
    failed = np.isin(np.arange(len(x)), posterior._core.failed())
    gaps = abs(x[failed].mean(axis=0) - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300)
    first, *others = np.argsort(-gaps)[:2].tolist()
    scale = pictures.scale_along(inputs[inputs.names[first]], x[:, first])
    y = x[:, others[0]] if others else np.arange(len(x))
    labels = inputs._label(first), inputs._label(others[0]) if others else "run"
    names = inputs[inputs.names[others[0]]]._core.categories if others else ()
    chart = Chart(scale, Scale(y, margin=0.05, names=names), labels, (420, 220))
    chart.dots(x[~failed, first], y[~failed], key="worked")
    chart.dots(x[failed, first], y[failed], "red", "crashed")
    return side_by_side(
        [chart.figure("The runs, in the inputs that best tell the two kinds apart.")]
    )


def of_calibration(found: Calibration) -> Iterator[str]:
    inputs, count = found._layout.inputs, int(found._counts.sum())
    yield tag("h2", "What the measurements say of the inputs")
    yield tag(
        "p",
        f"These values could have given the {count} measurement{'s' * (count != 1)}. The other "
        "sections are for the inputs as they were assumed, before the measurements.",
    )
    rows, charts = [], []
    for (name, law), x, samples in zip(
        inputs.items(), quantities(found.x), found._samples.T, strict=True
    ):
        if law._core.atoms != 1 and not isinstance(law, Categorical):
            before = law.quantile([0.025, 0.975])
            rows.append([inputs._label(name), *estimate(x), " to ".join(map(number, before))])
            charts.append(
                pictures.histogram(samples, inputs._label(name), "", also=before, width=300)
            )
    yield table(["input", "best estimate", "95% interval", "before the measurements"], rows)
    yield box("div", charts[:12], style_="pictures small")
    lines = chance_lines(category_chances(inputs, found._samples))
    if notes := [*map(str.strip, lines), *found._notes()]:
        yield bullets(notes)
