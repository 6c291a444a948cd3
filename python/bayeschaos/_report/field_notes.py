"""What the fit made of a curve or a field, whose outputs are checked together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._names import listed
from bayeschaos.checks import Diagnostics, LeaveOneOut
from bayeschaos.outputs import Output

_ALIGNMENTS = "", "a shift", "a shift and a stretch"


@dataclass(frozen=True)
class FieldCheck:
    spread: float
    """The root mean square of its outputs' standard deviations over the runs."""
    relative_error: float
    coverage: float
    gaps: int
    cells: int


def field_check(y: Array, left_out: LeaveOneOut, diagnostics: Diagnostics) -> FieldCheck:
    """From its columns. Each counts by its variance, as the ends of a curve may hardly vary."""
    rows = np.setdiff1d(range(len(y)), diagnostics.failed + diagnostics.doubted).astype(int)
    check = LeaveOneOut(left_out.residuals[rows], left_out.variances[rows])
    seen = ~np.isnan(y[rows]).all(axis=0)
    variances = np.nanvar(y[rows][:, seen], axis=0) + 1e-300
    return FieldCheck(
        float(np.sqrt(variances.mean())),
        float(np.sqrt(np.sum(check.rms[seen] ** 2) / variances.sum())),
        float(np.average(check.coverage()[seen], weights=variances)),
        int(np.isnan(y[rows]).sum()),
        y[rows].size,
    )


def field_notes(
    diagnostics: Diagnostics, declared: Output, check: FieldCheck, rows: Sequence[int]
) -> Iterator[str]:
    too_short = [rows[row] for row in diagnostics.too_short]
    if timings := diagnostics.timings:
        how = _ALIGNMENTS[timings] if timings < 3 else "a shift and changes of pace"
        yield (
            f"The curves have features that move, so they are aligned by {how}. For a peak or a "
            "crossing time, derive it from the whole curve, and do not read it off the mean."
        )
    if check.gaps:
        yield (
            f"{check.gaps} of {check.cells} cells {'is a gap' if check.gaps == 1 else 'are gaps'}. "
            "They are filled from similar runs, as if each run had gone on. If a run stopped at an "
            "event, write the value that holds afterwards."
        )
    if too_short:
        yield (
            f"Too little of the curve is known in {'row' if len(too_short) == 1 else 'rows'} "
            f"{listed(too_short, 20)}, and the fit is better without. The check includes them. "
            "Run them to the end if you can."
        )
    ends = zip(
        diagnostics.bounds, (declared.lower, declared.upper), ("below", "above"), strict=True
    )
    for bound, given, side in ends:
        if np.isfinite(bound) and bound != given:
            yield (
                f"The runs level off at {bound:.10g}, so nothing is reported {side} that. If the "
                "output can go further, do a run where it does."
            )
