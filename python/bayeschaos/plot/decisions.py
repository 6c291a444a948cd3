"""Pictures of calibrations, failures and optima."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayeschaos.calibration import Calibration
from bayeschaos.limits import Failure, kept_by
from bayeschaos.optimum import Optimum, Pareto
from bayeschaos.plot._style import (
    BLUE,
    GREY,
    ORANGE,
    Axes,
    axes,
    legend,
    literal,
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
            for n, varies in zip(inputs, np.ptp(calibration._samples, axis=0), strict=True)
            if varies
        ]
    if not 1 <= len(names) <= _MOST_INPUTS:
        raise ValueError(f"name from 1 to {_MOST_INPUTS} inputs to show, not {len(names)}")
    samples = calibration._samples[:, [inputs._position(name) for name in names]]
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
            if categories := inputs._categories.get(inputs.names[inputs._position(names[row])]):
                panel.set_xticks(
                    range(len(categories)), list(map(literal, categories)), rotation=40
                )
            panel.spines["left"].set_visible(False)
        else:
            panel.sharex(grid[column, column])
            some = samples[:: max(1, len(samples) // 1500)]
            panel.scatter(some[:, column], some[:, row], 4, BLUE, alpha=0.25, linewidths=0)
    return grid


def failure(found: Failure, *, ax: "Axes | None" = None) -> Axes:
    """Each input's share in causing failures, with its 95% interval, under their probability."""
    shares, (low, high) = found.importance.value, found.importance.interval()
    order, names = np.argsort(shares)[-2 * _MOST_INPUTS :], found._layout.inputs.names
    ax = axes(ax, "importance", "")
    ax.barh(range(len(order)), shares[order], color=BLUE)
    ax.hlines(range(len(order)), low[order], high[order], color=GREY)
    ax.set_yticks(range(len(order)), [literal(names[k]) for k in order])
    least, most = found.probability.interval()
    ax.set_title(
        f"probability of failure {found.probability.value:.2g} ({least:.2g} to {most:.2g})"
    )
    return ax


def optimum(found: Optimum[Posterior], *, ax: "Axes | None" = None) -> Axes:
    """The runs in order, the best so far, and the interval of the true optimum."""
    y = of_output(found.posterior.y, found.posterior, found.output)
    order = np.arange(1, len(y) + 1)
    ax = axes(ax, "run", name_of(found.posterior, found.output))
    ax.plot(order, y, "o", color=GREY, markersize=3.5, label="runs")
    kept = kept_by(found.posterior.y, found.limits, found.posterior._layout)
    best = (np.fmax if found.maximised else np.fmin).accumulate(
        kept[:, found.posterior.outputs.index(found.output)]
    )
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
    if len(front.objectives) != 2:
        raise ValueError(f"a front is drawn for 2 objectives, not {len(front.objectives)}")
    columns = [posterior.outputs.index(name) for name in front.objectives]
    ax = axes(ax, *map(posterior._label, columns))
    for k, draw in enumerate(front.draw(30)):
        label = None if k else "possible true fronts"
        ax.step(*draw.value.T, where="post", color=ORANGE, alpha=0.3, linewidth=0.7, label=label)
    ax.plot(*posterior.y[:, columns].T, "o", color=GREY, markersize=3.5, label="runs")
    ax.plot(*front.value.T, "o", color=BLUE, label="runs that no other beats")
    return legend(ax)
