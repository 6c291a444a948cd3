"""Pictures of how far to trust a fit."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from bayeschaos._errors import FailedRunsWarning
from bayeschaos.estimate import Estimate
from bayeschaos.fitting import fit
from bayeschaos.plot._style import (
    BLUE,
    GREY,
    ORANGE,
    Axes,
    Output,
    axes,
    legend,
    name_of,
    of_output,
)
from bayeschaos.posterior import Posterior


def leave_one_out(posterior: Posterior, output: Output = None, *, ax: "Axes | None" = None) -> Axes:
    """How far each run is from what the others predict, with the 95% interval of that."""
    left_out, name = posterior.leave_one_out(), name_of(posterior, output)
    y, misses, variances = (
        of_output(values, posterior, output)
        for values in (posterior.y, -left_out.residuals, left_out.variances)
    )
    shown = np.flatnonzero(~np.isnan(misses))
    doubted = np.isin(shown, posterior.diagnostics(output).doubted)
    shown = shown[~doubted][:: max(1, len(shown) // 400)]
    reach = 1.96 * np.sqrt(variances)
    inside = abs(misses[shown]) <= reach[shown]
    ax = axes(ax, f"{name} of the run left out", "prediction less the run")
    ax.axhline(0, color=GREY, linewidth=0.8)
    for rows, colour, label in (shown[inside], BLUE, "holds"), (shown[~inside], ORANGE, "misses"):
        if len(rows):
            style: dict[str, Any] = {"color": colour, "markersize": 3.5, "elinewidth": 0.7}
            ax.errorbar(
                y[rows], misses[rows], reach[rows], fmt="o", label=f"95% interval {label}", **style
            )
    return legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2) if len(shown) else ax


def coverage(posterior: Posterior, output: Output = None, *, ax: "Axes | None" = None) -> Axes:
    """The share of left-out runs inside their intervals, at every level."""
    from scipy.stats import binom  # slow to import

    left_out, levels = posterior.leave_one_out(), np.linspace(0.01, 0.99, 99)
    shares = of_output(np.array([left_out.coverage(level) for level in levels]), posterior, output)
    runs = max(
        int(np.count_nonzero(~np.isnan(of_output(left_out.residuals, posterior, output)))), 1
    )
    ax = axes(ax, "level of the intervals", "share of runs inside")
    chance = np.array(binom.interval(0.95, runs, levels)) / runs
    ax.fill_between(levels, *chance, color=GREY, alpha=0.15, linewidth=0, label="as chance allows")
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    ax.plot(levels, shares, color=BLUE, label="this fit; above is cautious")
    ax.set(xlim=(0, 1), ylim=(0, 1.01))
    return legend(ax, loc="lower right")


def interval_width(
    posterior: Posterior,
    output: Output = None,
    *,
    quantity: Callable[[Posterior], Estimate] | None = None,
    ax: "Axes | None" = None,
    **options: Any,
) -> Axes:
    """Of the mean and the standard deviation, or of `quantity`, as the runs were added.

    The first runs are fitted again, up to eight times, with these `options` of `fit`.
    """
    y = of_output(posterior.y, posterior, output)
    rows = np.flatnonzero(~np.isnan(y))
    if len(rows) < 8:
        raise ValueError(f"this picture needs at least 8 runs, not {len(rows)}")
    if np.ptp(y[rows]) == 0:
        raise ValueError("the output does not vary, so its intervals have no width")
    counts = np.unique(np.geomspace(max(5, len(rows) // 5), len(rows), 8).round().astype(int))
    if not posterior.inputs._admit(posterior._core.x[rows]).all():
        raise ValueError("some runs lie outside the laws; draw this for laws that hold them all")
    options = {"outputs": posterior.output(output), **options}
    with warnings.catch_warnings(action="ignore", category=FailedRunsWarning):
        fits = [
            fit(posterior.inputs, posterior.X[rows[:n]], y[rows[:n]], **options) for n in counts
        ]
    asked: dict[str, Callable[[Posterior], Estimate]] = {
        "mean": Posterior.mean,
        "standard deviation": Posterior.std,
    }
    ax = axes(ax, "runs", f"width of the 95% interval, for {name_of(posterior, output)}")
    for (label, ask), colour in zip(
        ({"quantity": quantity} if quantity else asked).items(), (BLUE, ORANGE), strict=False
    ):
        widths = [np.max(np.ptp(ask(each).interval(), axis=0)) for each in fits]
        ax.semilogy(counts, widths, "o-", color=colour, label=label)
    return legend(ax)
