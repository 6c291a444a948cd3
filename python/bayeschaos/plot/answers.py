"""Pictures of the output's statistics."""

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos._arrays import flat, whole
from bayeschaos.choices import cell
from bayeschaos.estimate import Estimate
from bayeschaos.laws import Categorical
from bayeschaos.plot._style import (
    BLUE,
    GREY,
    ORANGE,
    SKY,
    Axes,
    Output,
    axes,
    band,
    legend,
    literal,
    name_of,
    of_output,
    reaches,
    scale_of,
)
from bayeschaos.posterior import Posterior


def sobol(
    posterior: Posterior, output: Output = None, *, most: int = 12, ax: "Axes | None" = None
) -> Axes:
    """The `most` leading inputs' indices; over all outputs, unless one is named."""
    indices, together = posterior.sobol(), output is None and len(posterior.outputs) > 1
    kinds = {"total": "total: with other inputs too", "first": "first-order: alone"}
    if posterior.inputs.dependent:
        kinds = {"shapley": "Shapley effect"}
    bars = [getattr(indices.aggregated if together else indices, kind) for kind in kinds]
    if not (together or posterior._layout.flat):
        bars = [estimate[posterior._layout.position(output)] for estimate in bars]
    if np.isnan(bars[0].value).all():
        raise ValueError("the output does not vary, so it has no indices")
    order = np.argsort(-bars[0].value, kind="stable")[: whole(most, "most", 1)]
    subject = (
        "the summed variances" if together else f"the variance of {name_of(posterior, output)}"
    )
    ax = axes(ax, f"share of {subject}", "")
    height = 0.76 / len(bars)
    for k, (estimate, label) in enumerate(zip(bars, kinds.values(), strict=True)):
        ax.barh(
            np.arange(len(order)) + (k + 0.5) * height - 0.38,
            estimate.value[order],
            height,
            xerr=reaches(estimate)[:, order],
            color=(BLUE, SKY)[k],
            error_kw={"elinewidth": 1, "capsize": 2},
            label=label,
        )
    names = [literal(posterior.inputs.names[k]) for k in order]
    scatter = (
        indices.aggregated.scatter if together else of_output(indices.scatter, posterior, output)
    )
    if scatter.value > 0:
        ax.barh(
            len(names),
            scatter.value,
            0.38,
            xerr=reaches(scatter)[:, None],
            color=GREY,
            error_kw={"elinewidth": 1, "capsize": 2},
        )
        names.append("(scatter)")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlim=(0, None), ylim=(len(names) - 0.4, -0.6))
    return legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def density(posterior: Posterior, output: Output = None, *, ax: "Axes | None" = None) -> Axes:
    """The output's density with its band, and the runs as ticks below it."""
    shares = [0.001, 0.25, 0.75, 0.999]
    low, lower, upper, high = of_output(posterior.quantile(shares), posterior, output).value
    lowest, highest = posterior.diagnostics(output).bounds
    if low > high:  # an angle that passes the end of its period
        low, high = lowest, highest
    elif upper > lower:  # a long tail would squeeze the bulk into a line
        low, high = max(low, lower - 8 * (upper - lower)), min(high, upper + 8 * (upper - lower))
    if not high > low:
        raise ValueError("the output does not vary, so it has no density")
    margin = 0.08 * (high - low)
    x = np.linspace(max(low - margin, lowest), min(high + margin, highest), 101)
    ax = axes(ax, name_of(posterior, output), "probability density")
    band(ax, x, of_output(posterior.density(x), posterior, output))
    runs = of_output(posterior.y, posterior, output)
    runs = runs[(x[0] <= runs) & (runs <= x[-1])][:500]
    ax.plot(runs, 0 * runs, "|", color=GREY, markersize=12, label="runs")
    ax.set_ylim(0, None)
    return legend(ax)


def main_effect(
    posterior: Posterior, name: str, output: Output = None, *, ax: "Axes | None" = None
) -> Axes:
    """The output's mean when one input is known."""
    curve = posterior.main_effect(name)
    effect = of_output(curve, posterior, output)
    ax = axes(ax, posterior.inputs._label(name), f"mean of {name_of(posterior, output)}")
    if isinstance(
        posterior.inputs[posterior.inputs.names[posterior.inputs._position(name)]], Categorical
    ):
        places = range(len(curve.x))
        ax.errorbar(places, effect.value, reaches(effect), fmt="o", color=BLUE, capsize=3)
        ax.set_xticks(places, [literal(cell(x)) for x in curve.x], rotation=40, ha="right")
    elif len(curve.x) < 12:  # a discrete input has nothing between its values
        ax.errorbar(curve.x, effect.value, reaches(effect), fmt="o", color=BLUE, capsize=3)
    else:
        band(ax, curve.x, effect)
        ax.set_xscale(scale_of(posterior.inputs, name))
    return ax


def field(
    posterior: Posterior, positions: ArrayLike | None = None, *, ax: "Axes | None" = None
) -> Axes:
    """Every output's mean and standard deviation, along `positions` or those of the fit."""
    size, series = len(posterior.outputs), posterior._layout.series
    if positions is None and series and series[0].positions.shape == (size, 1):
        positions = posterior.positions
    x = np.arange(size, dtype=float) if positions is None else flat(positions, "positions")
    if size < 2 or len(x) != size:
        raise ValueError(
            f"a field has several outputs, and a position for each; not {size} and {len(x)}"
        )
    order = np.argsort(x, kind="stable")
    ax = axes(ax, "output" if positions is None else "position", "value, with 95% bands")
    parts: list[tuple[Estimate, str, str]] = [
        (posterior.mean(), BLUE, "mean"),
        (posterior.std(), ORANGE, "standard deviation"),
    ]
    for estimate, colour, label in parts:
        band(ax, x[order], estimate[order], colour, label)
    return legend(ax)
