"""The report's sliders, which page.js joins to the predictor."""

import numpy as np

from bayeschaos._export.describe import numbers_in, predictor_of, with_members
from bayeschaos._export.javascript import script_of
from bayeschaos._report import pictures
from bayeschaos._report.charts import Chart, Scale
from bayeschaos._report.entries import Entry
from bayeschaos._report.markup import box, tag
from bayeschaos._report.numbers import rounded
from bayeschaos.posterior import Posterior

_MOST_NUMBERS = 1_500_000
_MOST_POSITIONS = 400
_STEPS = 101


def sliders(posterior: Posterior, entries: list[Entry]) -> tuple[str, str]:
    """The markup, and the script that predicts."""
    places = sorted({entry.places[k] for entry in entries for k in _shown(entry)})
    try:
        predictor = predictor_of(posterior, places)
    except ValueError as error:
        return tag("p", f"There are no sliders, because {error}."), ""
    if numbers_in(predictor) > _MOST_NUMBERS:
        return tag("p", "There are no sliders, because the model is too large for a page."), ""
    inputs, typical = posterior.inputs, pictures.typical_point(posterior)
    weights = dict.fromkeys(inputs, 0.0)
    for name, share in (pair for entry in entries for pair in entry.ranked()):
        weights[name] = max(weights[name], share.value)
    controls = (
        _control(posterior, name, typical[inputs._position(name)])
        for name in sorted(weights, key=lambda name: -weights[name])
    )
    numbers = {place: k for k, place in enumerate(places)}
    results = [_result(posterior, entry, numbers) for entry in entries]
    refusal = tag(
        "p",
        "An input has a value that its law cannot take.",
        "verdict wary",
        id="refused",
        hidden="hidden",
    )
    random = any(entry.outputs[0].diagnostics.random for entry in entries)
    about = "Move an input to see the prediction and its 95% interval."
    about += " They are of the average run there, without its scatter." * random
    columns = (
        box("div", controls, style_="controls"),
        box("div", [refusal, *results], style_="results"),
    )
    markup = tag("p", about) + box("div", columns, id="sliders")
    return markup, script_of(with_members(predictor, posterior))


def _shown(entry: Entry) -> list[int]:
    """Some of its outputs, in the order of their positions."""
    order = np.lexsort(entry.positions.T[::-1])
    some = np.linspace(0, len(order) - 1, min(len(order), _MOST_POSITIONS)).round().astype(int)
    shown: list[int] = order[some].tolist()
    return shown


def _control(posterior: Posterior, name: str, typical: float) -> str:
    inputs, law = posterior.inputs, posterior.inputs[name]
    label, own = inputs._label(name), {"data_input": inputs._position(name)}
    if law._core.atoms == 1:
        return box("input", [], type="hidden", value=repr(float(typical)), **own)
    if law._core.categories:
        options = (
            tag(
                "option", str(law._shown(x)), value=int(x), selected="selected" * bool(x == typical)
            )
            for x in law._core.points
        )
        return box("label", [tag("span", label), box("select", options, **own)])
    values = [rounded(law, x) for x in pictures.values_along(law, _STEPS).tolist()]
    start = rounded(law, float(typical))
    number = box("input", [], type="number", step="any", value=f"{start:.15g}", **own)
    slider = box(
        "input",
        [],
        type="range",
        max=len(values) - 1,
        value=int(abs(np.array(values) - start).argmin()),
        data_values=" ".join(f"{x:.15g}" for x in values),
        aria_label=label,
    )
    return box("label", [tag("span", label), number, slider])


def _result(posterior: Posterior, entry: Entry, numbers: dict[int, int]) -> str:
    shown = _shown(entry)
    places = [entry.places[k] for k in shown]
    y = Scale(posterior._core.y[:, places], pictures.levels_of(entry), margin=0.1)
    own = {"data_outputs": " ".join(str(numbers[place]) for place in places)}
    if entry.single:
        chart = Chart(y, None, ("", ""), (420, 46))
        scale = y.low, y.high, chart.left, chart.right
        own["data_across"] = f"{chart.top} {chart.bottom - 3}"
    else:
        line = entry.positions.shape[1] == 1
        x = entry.positions[shown, 0] if line else np.arange(len(shown), dtype=float)
        axis = entry.axis if line else "positions, in the order of their coordinates"
        chart = Chart(Scale.over_decades(x), y, (axis, ""), (420, 190))
        scale = y.low, y.high, chart.bottom, chart.top
        own["data_across"] = " ".join(f"{each:.1f}" for each in chart.across(x))
    chart.band([], [], [], "blue moving")
    chart.line([], [], "blue moving")
    heading = box("p", [tag("strong", entry.label), " ", tag("output", "") * entry.single])
    return box("div", [heading, chart.figure()], data_scale=" ".join(map(repr, scale)), **own)
