"""What the fit found of an output's shape: bounds, regimes and tails."""

from collections.abc import Iterator

from bayeschaos._text import Quantity, figures
from bayeschaos.checks import Break, Diagnostics
from bayeschaos.outputs import Output


def shape_notes(diagnostics: Diagnostics, declared: Output, infinite: bool) -> Iterator[str]:
    ends = zip(
        diagnostics.bounds, (declared.lower, declared.upper), ("below", "above"), strict=True
    )
    for bound, given, side in ends:
        if (
            abs(bound) < float("inf")
            and bound != given
            and not (declared.period or diagnostics.latents)
        ):
            yield (
                f"Runs pile up at {bound:.10g}, so the output is taken never to go {side} that. If "
                "the value marks a failed run, write NaN in its place."
            )
    if declared.period:
        yield (
            f"The output has a period of {declared.period:g}. Its mean is the circular mean, and "
            "its spread is taken about that. For the chance of an arc, give probability both of "
            "its ends."
        )
    yield from map(_break_note, diagnostics.breaks)
    if infinite:
        yield (
            "The output grows with an input whose variance is infinite, so its own is too. Use "
            "quantiles and probabilities, and not the Sobol' indices."
        )


def _break_note(found: Break) -> str:
    verb = "has" if found.probability > 0.9 else "may have"
    if len(found.point) == 1:
        ((name, value),) = found.point.items()
        middle, reach = figures(Quantity(value, 0, *found.reach[name]))
        place = f"at {name} = {middle} ({reach})"
    else:
        point = ", ".join(f"{name} = {value:.3g}" for name, value in found.point.items())
        place = f"along a boundary that passes near {point}"
    return (
        f"The output {verb} a jump or a kink {place}, and each side is fitted on its own. To "
        "place that boundary better, do runs next to it."
    )
