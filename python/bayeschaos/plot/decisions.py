"""Pictures of calibrations and optima."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayeschaos.calibration import Calibration
from bayeschaos.optimum import Optimum, Pareto
from bayeschaos.plot._style import (
    BLUE,
    GREY,
    ORANGE,
    Axes,
    axes,
    legend,
    name_of,
    of_output,
    subplots,
)
from bayeschaos.posterior import Posterior

_MOST_INPUTS = 10


def corner(calibration: Calibration, names: Sequence[str] | None = None, *, ax: Any = None) -> Any:
    """Each input's posterior, and each pair's samples, on a square array of axes."""
    inputs = calibration._layout.inputs
    if names is None:
        names = [
            n
            for n, varies in zip(inputs, np.ptp(calibration.samples, axis=0), strict=True)
            if varies
        ]
    if not 1 <= len(names) <= _MOST_INPUTS:
        raise ValueError(f"name from 1 to {_MOST_INPUTS} inputs to show, not {len(names)}")
    samples = calibration.samples[:, [inputs._position(name) for name in names]]
    size, labels = len(names), [inputs._label(name) for name in names]
    grid = (
        subplots(size, size, (1.5 + 1.7 * size,) * 2)
        if ax is None
        else np.reshape(ax, (size, size))
    )
    for (row, column), panel in np.ndenumerate(grid):
        if column > row:
            panel.set_visible(False)
            continue
        bottom = row == size - 1
        axes(panel, labels[column] if bottom else "", labels[row] if column == 0 < row else "")
        panel.tick_params(labelbottom=bottom, labelleft=column == 0 < row)
        panel.locator_params(nbins=4)
        if row == column:
            panel.hist(samples[:, row], 40, color=BLUE)
            for end in np.quantile(samples[:, row], [0.025, 0.975]):
                panel.axvline(end, color=GREY, linewidth=0.8, linestyle="--")
            panel.set_yticks([])
            panel.spines["left"].set_visible(False)
        else:
            panel.sharex(grid[column, column])
            some = samples[:: max(1, len(samples) // 1500)]
            panel.scatter(some[:, column], some[:, row], 4, BLUE, alpha=0.25, linewidths=0)
    return grid


def optimum(found: Optimum[Posterior], *, ax: "Axes | None" = None) -> Axes:
    """The runs in order, the best so far, and the interval of the true optimum."""
    y = of_output(found.posterior.y, found.posterior, found.output)
    order = np.arange(1, len(y) + 1)
    ax = axes(ax, "run", name_of(found.posterior, found.output))
    ax.plot(order, y, "o", color=GREY, markersize=3.5, label="runs")
    best = (np.fmax if found.maximised else np.fmin).accumulate(y)
    ax.step(order, best, where="post", color=BLUE, label="best so far")
    ax.axhline(
        found.extreme.value,
        color=ORANGE,
        linestyle="--",
        linewidth=1,
        label="true optimum, with 95% band",
    )
    ax.axhspan(*found.extreme.interval(), color=ORANGE, alpha=0.22, linewidth=0)
    return legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def pareto(front: Pareto[Posterior], *, ax: "Axes | None" = None) -> Axes:
    """The runs, their front, and fronts that the simulator could have; for two objectives."""
    posterior = front.posterior
    if len(posterior.outputs) != 2:
        raise ValueError(f"a front is drawn for 2 objectives, not {len(posterior.outputs)}")
    ax = axes(ax, posterior._label(0), posterior._label(1))
    for k, draw in enumerate(front.draw(30)):
        label = None if k else "possible true fronts"
        ax.step(*draw.value.T, where="post", color=ORANGE, alpha=0.3, linewidth=0.7, label=label)
    ax.plot(*posterior.y.T, "o", color=GREY, markersize=3.5, label="runs")
    ax.plot(*front.value.T, "o", color=BLUE, label="runs that no other beats")
    return legend(ax)
