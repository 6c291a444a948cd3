"""What the pictures share."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos.estimate import Estimate
from bayeschaos.inputs import Inputs
from bayeschaos.posterior import Posterior

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"
Output: TypeAlias = str | int | None

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, SKY, GREY = "#0072b2", "#d55e00", "#009e73", "#56b4e9", "#555555"


def subplots(rows: int = 1, columns: int = 1, size: tuple[float, float] = (5.5, 3.8)) -> Any:
    import matplotlib.pyplot as plt  # slow to import

    return plt.subplots(rows, columns, figsize=size, layout="constrained", squeeze=False)[1]


def axes(ax: "Axes | None", x: str, y: str) -> Axes:
    made: Axes = subplots()[0, 0] if ax is None else ax
    made.set(xlabel=literal(x), ylabel=literal(y))
    made.spines[["top", "right"]].set_visible(False)
    return made


def literal(name: str) -> str:
    """Matplotlib would read what lies between two dollars as mathematics."""
    return (name if name.isprintable() else repr(name)).replace("$", r"\$")


def name_of(posterior: Posterior, output: Output) -> str:
    return posterior._label(output)


def of_output(values: Any, posterior: Posterior, output: Output) -> Any:
    """From an estimate or an array with any outputs on its last axis."""
    position = posterior._layout.position(output)
    return values if posterior._layout.flat else values[..., position]


def band(
    ax: Axes, x: Array, estimate: Estimate, colour: str = BLUE, label: str = "estimate"
) -> None:
    ax.plot(x, estimate.value, color=colour, label=label)
    shading = "95% interval" if label == "estimate" else None
    ax.fill_between(x, *estimate.interval(), color=colour, alpha=0.22, linewidth=0, label=shading)


def reaches(estimate: Estimate) -> Array:
    """(2, ...) From the value down and up to the ends of its interval."""
    low, high = estimate.interval()
    return np.array([abs(estimate.value - low), abs(high - estimate.value)])


def legend(ax: Axes, **options: Any) -> Axes:
    ax.legend(frameon=False, fontsize="small", **options)
    return ax


def scale_of(inputs: Inputs, name: str) -> str:
    """Logarithmic for an input that spreads over decades."""
    low, middle, high = inputs[inputs.names[inputs._position(name)]].quantile([0.01, 0.5, 0.99])
    return "log" if 0 < 30 * low < high and high > 8 * middle > 64 * low else "linear"
