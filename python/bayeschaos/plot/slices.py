"""Pictures of the simulator along one or two inputs, with the others held."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayeschaos._arrays import Array, number
from bayeschaos.inputs import Inputs
from bayeschaos.laws import Categorical, Integer
from bayeschaos.plot._style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Axes,
    Output,
    axes,
    band,
    legend,
    literal,
    name_of,
    of_output,
    scale_of,
    subplots,
)
from bayeschaos.posterior import Posterior


def _steps(inputs: Inputs, name: str, count: int) -> Array:
    law = inputs[inputs.names[inputs._position(name)]]
    if law._core.atoms == 1:
        raise ValueError(f"{name!r} is fixed, so nothing can be drawn along it")
    if isinstance(law, Categorical):
        raise ValueError(f"{name!r} has no order to draw along; draw each of its values with at=")
    if 0 < law._core.atoms < count or isinstance(law, Integer):
        steps = 999 if law._core.atoms < count else count
        return np.unique(law.quantile(np.linspace(0.001, 0.999, steps)))
    spaced = np.geomspace if scale_of(inputs, name) == "log" else np.linspace
    return spaced(float(law.quantile(0.005)), float(law.quantile(0.995)), count)


def _held(inputs: Inputs, at: Mapping[str, float | str] | None) -> dict[str, Any]:
    given = {
        inputs.names[inputs._position(k)]: v if isinstance(v, str) else number(v, k)
        for k, v in (at or {}).items()
    }
    return {name: law.quantile(0.5) for name, law in inputs.items()} | given


def surface(
    posterior: Posterior,
    across: str,
    up: str,
    output: Output = None,
    *,
    at: Mapping[str, float | str] | None = None,
    ax: Sequence[Axes] | None = None,
) -> tuple[Axes, Axes]:
    """The prediction and its error bar, on two axes. Other inputs are `at` these, or at medians."""
    if across == up:
        raise ValueError("a surface is over two different inputs")
    inputs, name = posterior.inputs, name_of(posterior, output)
    x, y = np.meshgrid(_steps(inputs, across, 50), _steps(inputs, up, 50))
    points = _held(inputs, at) | {across: x.ravel(), up: y.ravel()}
    found = of_output(posterior.predict(points), posterior, output)
    left, right = subplots(1, 2, (9.5, 3.8))[0] if ax is None else ax
    runs = posterior._core.x[:500, [inputs._position(across), inputs._position(up)]]
    for panel, values, colours, label in (
        (left, found.value, "viridis", name),
        (right, found.std, "Oranges", f"standard deviation of {name}'s error"),
    ):
        axes(panel, inputs._label(across), inputs._label(up))
        filled = panel.contourf(x, y, values.reshape(x.shape), 14, cmap=colours)
        panel.scatter(runs[:, 0], runs[:, 1], s=14, c="white", edgecolors="black", linewidths=0.6)
        panel.set(xscale=scale_of(inputs, across), yscale=scale_of(inputs, up))
        panel.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()))
        panel.figure.colorbar(filled, ax=panel, label=literal(label))
    return left, right


def levels(
    posteriors: Sequence[Posterior],
    name: str,
    output: Output = None,
    *,
    at: Mapping[str, float | str] | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """Fits of several fidelities along one input, cheapest first."""
    inputs = posteriors[-1].inputs
    x = _steps(inputs, name, 150)
    points = _held(inputs, at) | {name: x}
    ax = axes(
        ax, posteriors[-1].inputs._label(name), f"{name_of(posteriors[-1], output)}, with 95% bands"
    )
    ax.set_xscale(scale_of(inputs, name))
    for k, level in enumerate(posteriors):
        colour = (BLUE, ORANGE, GREEN, GREY)[min(len(posteriors) - 1 - k, 3)]
        own = output if len(level.outputs) > 1 else None
        found = of_output(
            level.predict({n: np.broadcast_to(points[n], x.shape) for n in inputs}), level, own
        )
        band(ax, x, found, colour, f"level {k + 1}: {len(level.X)} runs")
        if len(inputs) == 1:
            ax.plot(level.X[:, 0], of_output(level.y, level, own), "o", color=colour, markersize=4)
    return legend(ax)
