"""What the fit made of the runs and of its other sources, and how far to trust it."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array
from bayeschaos._names import listed
from bayeschaos._text import Quantity
from bayeschaos.checks import Diagnostics, LeaveOneOut
from bayeschaos.insights import CheaperCheck
from bayeschaos.posterior import Posterior


def fusion_notes(cheaper: CheaperCheck | None, gradient_error: Quantity | None) -> Iterator[str]:
    if cheaper and cheaper.contradicted and cheaper.scale.std > 0:
        yield (
            "The runs contradict the cheaper model: they do not rise and fall with it. The "
            "intervals allow for this. Check that it is of the same output and inputs."
        )
    elif cheaper and cheaper.contradicted:
        yield (
            "The runs contradict the prior model, whose scale was fixed, so the answer may be "
            "wrong. Give it as a plain prior, to learn its scale and its discrepancy."
        )
    if gradient_error and gradient_error.low > 0.5:
        yield (
            "The gradients as given agree poorly with the runs. Check their signs, their units and "
            "the order of their columns."
        )


def observation_notes(posterior: Posterior) -> Iterator[str]:
    surprises = _core.observation_surprises(posterior._core, posterior._layout.threads)
    if far := np.flatnonzero(abs(surprises) > 4.5).tolist():
        yield (
            f"Far from what all else says: observation {listed(far, 20)}, counted from 0. Check "
            "the value and its std. If the simulator itself is off, make its fit the prior."
        )


def _rows(numbers: Sequence[int]) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listed(numbers, 20)


def run_notes(diagnostics: Diagnostics, failed: list[int], runs: int) -> Iterator[str]:
    if failed:
        yield failure_note(failed)
    if diagnostics.repeats_disagree and diagnostics.random:
        yield (
            "Repeated runs disagree, so the simulator is taken to be random, and its scatter is "
            "part of every statistic. If it is only an error of the runs, fit with noise='learn'."
        )
    elif diagnostics.repeats_disagree:
        yield (
            "Repeated runs disagree, so the simulator is noisy, and its noise was learned. If they "
            "should agree, look for a setting that differs between them."
        )
    elif diagnostics.distinct_runs < runs:
        yield (
            f"Some runs are repeats: there are {diagnostics.distinct_runs} distinct ones. If you "
            "expected more, look for rows that were copied."
        )
    if diagnostics.scale != "y":
        yield (
            f"The runs are best fitted as {diagnostics.scale}. All results are of y itself, so use "
            "them as they are."
        )
    if diagnostics.directions:
        sums = "one weighted sum" if diagnostics.directions == 1 else "two weighted sums"
        yield (
            f"The output varies along {sums} of the inputs, and the fit makes use of that. To see "
            "the weights, call active_directions."
        )
    if diagnostics.limited:
        yield (
            "The output levels off in the tails, and is taken to stay about level past the runs. "
            "If extreme inputs matter, do a run further out."
        )
    if diagnostics.constant:
        yield "Every run gave the same value. Check that the inputs reach the simulator."


def failure_note(rows: Sequence[int]) -> str:
    return (
        f"Failed and left out: {_rows(rows)}. If runs fail in one region of the inputs, "
        "the answer there is an extrapolation, so find out why they failed."
    )


def doubt_note(rows: Sequence[int]) -> str:
    return (
        f"Far from what the other runs predict: {_rows(rows)}. The intervals are wide, to "
        "hold both a run that diverged or was mistyped, and a real spike. If it is wrong, mark it "
        "as failed; if not, add runs next to it."
    )


def set_aside_note(rows: Sequence[int]) -> str:
    return (
        f"Far from what the other runs predict, and set aside: {_rows(rows)}. Look for a "
        "mistyped value or a run that diverged."
    )


def rough_notes(posterior: Posterior, names: Sequence[str], squares: Array) -> Iterator[str]:
    if not names:
        return
    place = ""
    if len(names) == 1:
        # The median of where the squared errors lie, in units of their variances.
        column = posterior._core.x[:, posterior.inputs.names.index(names[0])]
        order = np.argsort(column)
        sums = np.nancumsum(squares[order])
        place = f", perhaps near {column[order][np.searchsorted(sums, sums[-1] / 2)]:.3g}"
    yield (
        f"The output seems to have a kink, a steep step or a peak in {listed(names)}{place}. "
        "The intervals allow for it overall, but are too narrow right next to it. Do runs there if "
        "that place matters."
    )


def trust_notes(
    diagnostics: Diagnostics, relative_error: float, coverage: float, runs: int
) -> Iterator[str]:
    if relative_error > 0.5 and not diagnostics.random:
        advice = "Do more runs, or if the simulator is noisy, declare its noise."
        advice += " Check the gradients' signs and units too." if diagnostics.gradients else ""
        if relative_error > 2:
            advice += " If you gave a prior, check that its mean and std suit the output's size."
        yield f"The fit predicts single runs poorly. {advice}"
    if runs and not diagnostics.random and coverage < 0.95 - 3 * math.sqrt(0.95 * 0.05 / runs):
        yield (
            "Too few runs are inside their intervals, so all the intervals may be too narrow. "
            "Do more runs before you rely on them."
        )
    if not diagnostics.converged:
        yield (
            f"The sampler's chains disagree (R-hat {diagnostics.r_hat:.2f}), so the intervals are "
            "rough. Compare the result with another seed."
        )


def surprise_notes(check: LeaveOneOut, spread: float, rows: Sequence[int]) -> Iterator[str]:
    limit = -NormalDist().inv_cdf(1e-4 / max(len(rows), 1))
    reach = np.maximum(limit * np.sqrt(check.variances), 1e-3 * spread)
    if far := np.array(rows)[abs(check.residuals) > reach].tolist():
        yield (
            f"Far from what the other runs predict: {_rows(far)}. Look for a mistyped value, "
            "a run that diverged, or a jump in the output."
        )
