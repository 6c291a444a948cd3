"""The report's first screen: each output's range, its limits, its causes, and the trust in it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bayeschaos._arrays import Array
from bayeschaos._report import pictures
from bayeschaos._report.charts import bars
from bayeschaos._report.entries import Entry
from bayeschaos._report.markup import box, tag
from bayeschaos._report.numbers import apart, chance, chances, estimate, number, share, with_unit
from bayeschaos._text import Quantity
from bayeschaos.limits import Limit

Chances = Mapping[Limit, Quantity]


def ends_of(limits: Chances) -> list[float]:
    return [end for limit in limits for end in limit._ends if math.isfinite(end)]


def card(entry: Entry, anchor: str, limits: Chances, y: Array) -> str:
    """y holds the runs of its first output."""
    wary, verdict = _verdict(entry, limits, y)
    cells = {
        "Range": _range(entry, limits),
        **({"Chance of breaking a limit": _limits(entry, limits)} if limits else {}),
        "Inputs that matter": _causes(entry),
        "Can it be trusted?": [tag("p", verdict, "verdict wary" if wary else "verdict")],
    }
    parts = (box("div", [tag("h4", title), *cell]) for title, cell in cells.items())
    heading = box("h3", [tag("a", entry.label, href=f"#{anchor}")])
    return box("div", [heading, box("div", parts, style_="cells")], style_="card")


def _range(entry: Entry, limits: Chances) -> Iterator[str]:
    levels, first = pictures.levels_of(entry), entry.outputs[0]
    if not entry.single:
        yield pictures.bands(entry, small=True)
        shown = (
            "The band holds 9 cases in 10."
            if first.quantiles
            else "The band is a standard deviation."
        )
        yield tag("p", shown if entry.positions.shape[1] == 1 else "Darker is higher.", "quiet")
    elif entry.constant:
        yield tag(
            "p", f"{entry.name} is {with_unit(estimate(first.mean)[0], entry.unit)} in every run."
        )
    else:
        low, median, high = (
            apart(value, abs(levels[2, 0] - levels[0, 0]) / 50) for value in levels[:, 0]
        )
        words = [tag("strong", with_unit(f"{low} to {high}", entry.unit))]
        yield box("p", [*words, tag("span", f" in 9 cases of 10. The median is {median}.")])
        yield pictures.strip(entry, ends_of(limits))
    for found in first.diagnostics.breaks if entry.single else ():
        place = " and ".join(f"{name} = {number(x)}" for name, x in list(found.point.items())[:2])
        yield tag("p", f"It changes its regime near {place}.", "quiet")


def _limits(entry: Entry, limits: Chances) -> Iterator[str]:
    for limit, found in limits.items():
        ends = zip(("below", "above"), limit._ends, strict=True)
        sides = " or ".join(f"{side} {number(end, 6)}" for side, end in ends if math.isfinite(end))
        words = f" that it is {with_unit(sides, entry.unit)}."
        yield box(
            "p", [tag("strong", chance(found.value).capitalize(), "chance"), tag("span", words)]
        )
        yield tag("p", chances(found), "quiet")


def _causes(entry: Entry) -> Iterator[str]:
    ranked = [pair for pair in entry.ranked()[:3] if pair[1].value >= 0.005]
    if (scatter := entry.outputs[0].scatter) and entry.single:
        ranked = sorted([*ranked, ("random scatter", scatter)], key=lambda item: -item[1].value)
    if any(math.isinf(each.std.value) for each in entry.outputs):
        yield tag("p", "Its variance is infinite, so the inputs have no shares of it.")
    elif entry.constant or not ranked:
        yield tag("p", "None." if entry.constant else "They could not be ranked.")
    else:
        yield bars((name, replace(part, low=0, high=0)) for name, part in ranked)


def _verdict(entry: Entry, limits: Chances, y: Array) -> tuple[bool, str]:
    """Whether to be wary, and why."""
    (relative, coverage), checks = entry.check(), [each.diagnostics for each in entry.outputs]
    runs, random = max(each.runs for each in entry.outputs), checks[0].random
    if any(check.doubted for check in checks):
        return (
            True,
            "Take care: not every run fits in with the rest. Check those that the notes name.",
        )
    if math.isnan(relative):
        return True, "There are no differing runs to check the answer against."
    if any(math.isinf(each.std.value) for each in entry.outputs):
        return True, "Take care: it has a very long tail. Use its percentiles, not its mean."
    noisy = random or entry.outputs[0].std_with_noise is not None
    std = entry.outputs[0].std
    if noisy and std.high - std.low > 0.5 * std.value:
        return True, "Take care, and do more runs: their scatter leaves even the spread uncertain."
    if relative > 0.5 and not noisy:
        return (
            True,
            f"Take care, and do more runs: predictions miss by {share(relative)} of the spread.",
        )
    if not random and coverage < 0.95 - 2 * math.sqrt(0.95 * 0.05 / runs):
        return (
            True,
            f"Take care, and do more runs: only {coverage:.0%} of runs are in their intervals.",
        )
    if not all(check.converged for check in checks):
        return True, "Take care: the intervals are rough. Compare them with those of another seed."
    if any(found.high > max(5 * found.low, 1e-9) for found in limits.values()):
        return (
            True,
            "The range can, but the chance of breaking a limit is rough. Do more runs for it.",
        )
    if not all(limit._broken_by(y).any() for limit in limits):
        return True, "The range can. No run broke the limit, so do more runs to confirm its chance."
    if noisy:
        return False, f"The check is passed: {coverage:.0%} of the runs are inside their intervals."
    return False, f"The check is passed: predictions miss by {share(relative)} of the spread."
