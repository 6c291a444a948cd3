"""How likely the simulator is to crash, and where."""

import numpy as np

from bayeschaos import _core
from bayeschaos._text import printable
from bayeschaos.choices import cell
from bayeschaos.laws import Categorical
from bayeschaos.posterior import Posterior

_LEAST_FAILURES = 3  # fewer show no pattern


def crash_lines(posterior: Posterior) -> list[str]:
    """Whole sentences to lead a summary, or none."""
    if len(posterior._core.failed()) < _LEAST_FAILURES:
        return []
    chance = posterior.crash_probability()
    low, high = chance.interval()
    return [
        f"A run crashes with a chance of {chance.value:.2f} (95% interval {low:.2f} to {high:.2f})"
        f", {_where(posterior)}.",
        "The statistics below are over all the inputs, as if no run crashed.",
    ]


def _where(posterior: Posterior) -> str:
    """By the cut of one input that best separates the points that crash from the others."""
    x, names = posterior.inputs._sample(2000), posterior.inputs.names
    chances = _core.crash_chance(posterior._core, x)
    if not 0.005 < (chances > 0.5).mean() < 0.995:
        return "in no region that the runs show"
    # Categories are put in the order of their chances, so that one cut parts them.
    ranked = {}
    for k, law in enumerate(posterior.inputs.values()):
        if isinstance(law, Categorical):
            values, places = np.unique(x[:, k], return_inverse=True)
            rising = np.argsort(np.bincount(places, chances) / np.bincount(places))
            ranked[k] = [cell(value) for value in law._shown(values[rising])]
            x = np.where(np.arange(len(names)) == k, np.argsort(rising)[places, None], x)
    order, before = np.argsort(x, axis=0), np.arange(1, len(x))[:, None]
    cuts = np.take_along_axis(x, order, axis=0)
    sums = np.cumsum((chances - chances.mean())[order], axis=0)[:-1]
    # The share of the chances' variance that each cut explains.
    shares = (np.diff(cuts, axis=0) > 0) * sums**2 / (before * (len(x) - before) * chances.var())
    places, best = shares.argmax(axis=0), shares.max(axis=0)

    def side(k: int) -> str:
        cut = cuts[places[k] : places[k] + 2, k].mean()
        if k in ranked:
            return " or ".join(ranked[k][int(cut) + 1 :])
        return f"{'above' if sums[places[k], k] < 0 else 'below'} {cut:.3g}"

    leading = [k for k in np.argsort(-best)[:3] if best[k] >= best.max() / 3]
    words = [f"{printable(names[k])} is {side(k)}" for k in leading]
    return ("mostly" if best.max() > 0.7 else "more often") + " where " + " and where ".join(words)
