"""Pictures of a curve's statistics along its positions."""

from collections.abc import Sequence

import numpy as np

from bayeschaos._arrays import Array, floats, whole
from bayeschaos.plot._style import BLUE, GREEN, GREY, ORANGE, SKY, Axes, axes, band, legend, literal
from bayeschaos.posterior import Posterior

_MOST_POSITIONS = 400


def _curve(posterior: Posterior, name: str | None) -> tuple[Posterior, Array, str]:
    """The curve alone, at no more positions than a picture shows; those; and its label."""
    curve = posterior if name is None or posterior._layout.entries() == [name] else posterior[name]
    if not curve._layout.series:
        if len(curve.outputs) < 2:
            raise ValueError("this picture is of a curve, and the fit has one output")
        return curve, np.arange(len(curve.outputs), dtype=float), "value"
    series, x, unit = curve._layout.only_series(), curve.positions, curve.output(0).unit
    if x.ndim > 1:
        raise ValueError("this picture is of a curve; take a line through the field with `at`")
    if len(x) > _MOST_POSITIONS and series.positions.size:
        x = np.quantile(x, np.linspace(0, 1, _MOST_POSITIONS))
        curve = curve.at(x)
    return curve, x, f"{series.name} [{unit}]" if unit else series.name


def bands(
    posterior: Posterior,
    name: str | None = None,
    *,
    levels: Sequence[float] = (0.5, 0.9),
    ax: "Axes | None" = None,
) -> Axes:
    """The curve's mean, and bands that hold these shares of the curves over the inputs' law."""
    curve, x, label = _curve(posterior, name)
    shares = np.sort(floats(levels, "levels").ravel())
    if not ((shares > 0) & (shares < 1)).all():
        raise ValueError(f"levels lie between 0 and 1, such as 0.9, and are not {levels}")
    order = np.argsort(x, kind="stable")
    lows, highs = curve.quantile([(1 - shares) / 2, (1 + shares) / 2]).value[..., order]
    ax = axes(ax, "position", label)
    for k, (share, low, high) in enumerate(zip(shares, lows, highs, strict=True)):
        shading = f"{100 * share:g}% of curves"
        ax.fill_between(
            x[order], low, high, color=SKY, alpha=0.5 / (k + 1), linewidth=0, label=shading
        )
    band(ax, x[order], curve.mean()[order], BLUE, "mean")
    return legend(ax)


def sobol_along(
    posterior: Posterior, name: str | None = None, *, most: int = 5, ax: "Axes | None" = None
) -> Axes:
    """The `most` leading inputs' total indices, or Shapley effects, at each position."""
    curve, x, label = _curve(posterior, name)
    kind = "shapley" if curve.inputs.dependent else "total"
    shares, variances = getattr(curve.sobol(), kind), curve.variance().value
    # Shares of next to nothing would only be noise.
    order = np.argsort(x, kind="stable")
    shown = np.where(variances > 1e-6 * variances.max(), x, np.nan)[order]
    leading = np.argsort(-getattr(curve.sobol().aggregated, kind).value, kind="stable")
    ax = axes(ax, "position", f"share of the variance of {label}")
    for rank, k in enumerate(leading[: whole(most, "most", 1)]):
        colour = (BLUE, ORANGE, GREEN, SKY, GREY)[rank % 5]
        band(ax, shown, shares[order, k], colour, literal(curve.inputs.names[k]))
    ax.set_ylim(0, 1.02)
    return legend(ax)
