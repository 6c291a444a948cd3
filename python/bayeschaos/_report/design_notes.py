"""What a set of runs cannot show, whatever their outputs. Leaving runs out cannot check these."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bayeschaos._arrays import Array
from bayeschaos._names import listed
from bayeschaos.choices import cell
from bayeschaos.inputs import Inputs
from bayeschaos.laws import Categorical

_FEW_LEVELS = 8
_FEW_ATOMS = 12
_JOINT = "If they are really tied, give their joint law with Inputs.from_samples, or [samples]."


def design_notes(inputs: Inputs, x: Array) -> list[str]:
    varying = [k for k, law in enumerate(inputs.values()) if law._core.atoms != 1]
    if len(x) < 3 or not varying:
        return []
    names = [inputs.names[k] for k in varying]
    places = np.column_stack([inputs[inputs.names[k]].cdf(x[:, k]) for k in varying])
    atoms = np.array([inputs[name]._core.atoms or np.inf for name in names])
    correlation = inputs.correlation[np.ix_(varying, varying)]
    if not inputs._admit(x).all():  # the laws give all such runs one place
        return [*_outside(inputs, x), *_unseen_values(inputs, x), *_heavy_tails(inputs)]
    return [
        *_narrow(names, places, atoms),
        *_unseen_values(inputs, x),
        *_heavy_tails(inputs),
        *_few_levels(names, places, atoms),
        *_never_together(names, places),
        *([] if inputs._core.sampled else _ties(names, x[:, varying], places, correlation)),
    ]


def sample_notes(inputs: Inputs) -> Iterator[str]:
    if inputs._core.sampled and (count := len(np.unique(inputs._core.samples, axis=0))) < 300:
        yield (
            f"The inputs are only {count} different samples. The shares of the variance are "
            "rougher than their intervals show, so give more samples or the laws themselves."
        )


def _outside(inputs: Inputs, x: Array) -> Iterator[str]:
    outside = ~inputs._admit(x)
    if names := [name for name, column in zip(inputs, outside.T, strict=True) if column.any()]:
        yield (
            f"{outside.any(axis=1).sum()} of the runs lie outside the laws of {listed(names)}. "
            "They are used in the fit, and the statistics are over the laws alone. Unless you "
            "narrowed the laws on purpose, check them and their units."
        )


def _narrow(names: list[str], places: Array, atoms: Array) -> Iterator[str]:
    # A random sample of the law spans less than this share of it once in a thousand times.
    least = min(0.5, (1e-3 / len(places)) ** (1 / (len(places) - 1)))
    spans = zip(names, np.ptp(places, axis=0), atoms, strict=True)
    if narrow := [
        f"{n} ({span:.0%})"
        for n, span, k in spans
        if span < least and k > (_FEW_ATOMS if span == 0 else 50)
    ]:
        yield (
            f"The runs span only part of the probability of {listed(narrow)}, so the answer is "
            "an extrapolation. Check these laws and their units."
        )


def _unseen_values(inputs: Inputs, x: Array) -> Iterator[str]:
    unseen = [
        f"{name} = {cell(law._shown(value))}"
        for (name, law), column in zip(inputs.items(), x.T, strict=True)
        if 1 < law._core.atoms <= _FEW_ATOMS or isinstance(law, Categorical)
        for value in law._core.points
        if not column.min() - 1e-3 * abs(value) <= value <= column.max() + 1e-3 * abs(value)
        or (isinstance(law, Categorical) and value not in column)
    ]
    if unseen:
        yield f"No run has {listed(unseen)}, so the output there is a guess. Do runs there."


def _heavy_tails(inputs: Inputs) -> Iterator[str]:
    if heavy := [name for name, law in inputs.items() if law._core.heavy_tailed]:
        yield (
            f"The law of {listed(heavy)} has a heavy tail. If the output grows faster there than "
            "the runs show, its variance is higher than shown. Rely on the quantiles."
        )


def _few_levels(names: list[str], places: Array, atoms: Array) -> Iterator[str]:
    levels = np.array([len(np.unique(column)) for column in places.T])
    few = (levels > 1) & (levels < np.minimum(atoms, min(_FEW_LEVELS, len(places) / 2)))
    if few.any():
        counts = (f"{names[k]} ({levels[k]})" for k in np.flatnonzero(few))
        yield (
            f"The runs take only a few values of {listed(counts)}. What the output does between "
            "them is assumed, and may lie outside the intervals. Do runs between those values."
        )


def _pairs(names: list[str], flagged: NDArray[np.bool_]) -> str:
    return listed((f"{names[i]} and {names[j]}" for i, j in np.argwhere(np.triu(flagged, 1))), 3)


def _never_together(names: list[str], places: Array) -> Iterator[str]:
    moved = (places != np.median(places, axis=0)).astype(float)
    both = moved.T @ moved
    if pairs := _pairs(names, (both == 0) & (np.outer(both.diagonal(), both.diagonal()) > 0)):
        yield (
            f"No run changes both of {pairs}. Their interaction is unseen, so the variance and "
            "the total indices may be too low. Do runs that change them together."
        )


def _ties(names: list[str], x: Array, places: Array, correlation: Array) -> Iterator[str]:
    with np.errstate(invalid="ignore", divide="ignore"):
        seen = np.atleast_2d(np.corrcoef(places.T))
    if len(places) >= 10 and (
        pairs := _pairs(names, (abs(seen) > 0.95) & (abs(correlation) < 0.7))
    ):
        yield (
            f"In the runs {pairs} move in step, although their laws do not. Their effects cannot "
            f"be told apart, so the variance and the indices may be wrong. {_JOINT}"
        )
    elif len(places) >= len(names) + 6 and np.ptp(x, axis=0).all():
        sizes, sums = np.linalg.eigh(np.atleast_2d(np.corrcoef(x.T)))
        if sizes[0] < 1e-3 and sums[:, 0] @ correlation @ sums[:, 0] > 0.05:
            tied = [name for name, w in zip(names, sums[:, 0], strict=True) if abs(w) > 0.05]
            yield (
                f"In the runs {listed(tied)} are tied: a weighted sum of them never changes. Their "
                f"laws do not say so, and the statistics are then wrong. {_JOINT}"
            )
