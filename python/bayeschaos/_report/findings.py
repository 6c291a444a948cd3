"""What a posterior says about each output, as plain data for the summary and for JSON."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array
from bayeschaos._report import fit_notes
from bayeschaos._report.crashes import crash_lines
from bayeschaos._report.design_notes import design_notes, sample_notes
from bayeschaos._report.field_notes import FieldCheck, field_check, field_notes
from bayeschaos._report.shape_notes import shape_notes
from bayeschaos._text import Quantity, quantities
from bayeschaos.checks import Diagnostics, LeaveOneOut
from bayeschaos.estimate import Estimate
from bayeschaos.insights import CheaperCheck
from bayeschaos.posterior import Posterior
from bayeschaos.sobol import Sobol

LEVELS = 0.05, 0.5, 0.95
MOST_OUTPUTS = 6  # that a summary shows in full
MOST_ALONE = 12  # that a report gives a section each
_MOST_QUANTILES = 2000  # outputs


@dataclass(frozen=True)
class Influence:
    """Empty if the indices are too many to draw."""

    first: dict[str, Quantity]
    total: dict[str, Quantity]
    shapley: dict[str, Quantity]


@dataclass(frozen=True)
class Help:
    """From a cheaper simulator; see CheaperCheck."""

    scale: Quantity
    discrepancy: float
    error: float
    error_alone: float
    contradicted: bool


@dataclass(frozen=True)
class Output:
    name: str
    unit: str
    period: float
    """0 unless it is an angle."""
    runs: int
    failed: list[int]
    mean: Quantity
    variance: Quantity
    std: Quantity
    quantiles: dict[float, Quantity]
    """By rising probability; empty if they were not asked for, or the outputs are too many."""
    noise: Quantity | None
    scatter: Quantity | None
    """A random simulator's share of the variance."""
    std_with_noise: Quantity | None
    """Of runs, if they have noise that the other statistics leave out."""
    gradient_error: Quantity | None
    cheaper: Help | None
    influence: Influence
    error: float
    """Of leave-one-out predictions, as a root mean square."""
    relative_error: float
    coverage: float
    diagnostics: Diagnostics
    notes: list[str]
    position: tuple[str, tuple[float, ...]] | None
    """The curve or field that it is part of, and where."""

    @property
    def label(self) -> str:
        name = self.name
        if self.position and self.position[1]:
            places = (f"{x:.{6 if abs(x) < 1e4 else 13}g}" for x in self.position[1])
            name = f"{self.position[0]} at {', '.join(places)}"
        return f"{name} [{self.unit}]" if self.unit else name

    @property
    def checked(self) -> int:
        """How many runs the error and the coverage are of."""
        return self.runs - len(self.diagnostics.doubted)


@dataclass(frozen=True)
class Findings:
    outputs: list[Output]
    aggregated: Influence
    dependent: bool
    inputs: int
    size: int
    """How many outputs there are; `outputs` may be only some of them."""
    crashes: list[str]
    """Sentences on how likely a crash is, and where."""
    rows: Sequence[int]
    """The number by which each run is named."""
    left_out: LeaveOneOut


def findings(
    posterior: Posterior,
    rows: Sequence[int] | None = None,
    most: int | None = 1000,
    levels: Sequence[float] = LEVELS,
    every_quantile: bool = True,
) -> Findings:
    """Of at most `most` outputs, evenly spread among them.

    `rows` gives the number by which each run is named; by default its place, from 0. The quantiles
    at `levels` are of every output, or else only of the few that a summary shows in full.
    """
    inputs, size = posterior.inputs, len(posterior.outputs)
    y = posterior.y.reshape(len(posterior.y), size)
    rows = range(len(y)) if rows is None else rows
    places = _places(posterior, most or size)
    moments = posterior.mean, posterior.variance, posterior.std, posterior.noise
    mean, variance, std, noise, gradient_errors, scatter = (
        _quantities(ask(), places)
        for ask in (*moments, posterior.gradient_error, lambda: posterior.sobol().scatter)
    )
    influences = _influences(posterior.sobol(), inputs.names, places)
    left_out = posterior.leave_one_out()
    residuals, variances = left_out.residuals.reshape(y.shape), left_out.variances.reshape(y.shape)
    about_design = design_notes(inputs, posterior._core.x[~np.isnan(y).all(axis=1)])
    about_observations = [*fit_notes.observation_notes(posterior), *sample_notes(inputs)]
    reports = {k: posterior.diagnostics(k) for k in places}
    fields = _field_checks(posterior, reports, y, LeaveOneOut(residuals, variances))
    with_noise = _stds_with_noise(posterior, [k for k in places if not reports[k].random], noise)
    quantiles = _quantiles(posterior, places, sorted(set(levels)), every_quantile)
    outputs = []
    for k, diagnostics in reports.items():
        used = np.flatnonzero(~np.isnan(residuals[:, k])).tolist()
        # A run in doubt has its own note, and would swamp the check of the others.
        checked = np.setdiff1d(used, diagnostics.doubted).astype(int)
        check = LeaveOneOut(residuals[checked, k], variances[checked, k])
        declared, field = posterior.output(k), fields.get(k)
        spread = 0.0 if diagnostics.constant or not len(checked) else float(y[checked, k].std())
        spread = std[k].value if declared.period else spread
        if field and diagnostics.timings:  # a feature that moves leaves some outputs almost still
            spread = max(spread, field.spread / 4)
        relative = float(check.rms / spread) if spread else math.nan
        failed = [rows[row] for row in diagnostics.failed]
        runs = len(y) - len(failed) if field else len(used)
        cheaper = posterior.cheaper(k)
        gradient_error = gradient_errors[k] if diagnostics.gradients else None
        notes = [*fit_notes.run_notes(diagnostics, failed, runs), *about_observations]
        notes += field_notes(diagnostics, declared, field, rows) if field else ()
        notes += shape_notes(diagnostics, declared, math.isinf(variance[k].value))
        notes += fit_notes.fusion_notes(cheaper, gradient_error)
        if not (used or field) and mean[k].std > 0.1 * std[k].value:
            notes.append(
                "The observations leave the output largely open, so the prior decides it. "
                "Add runs or observations."
            )
        # Other sources may well show what the runs do not.
        if not (cheaper or diagnostics.gradients or diagnostics.observations):
            notes += about_design
        if diagnostics.doubted:
            notes.append(fit_notes.doubt_note([rows[row] for row in diagnostics.doubted]))
        elif field:
            notes += fit_notes.trust_notes(diagnostics, field.relative_error, field.coverage, runs)
        elif not diagnostics.constant:
            # A fit that is nearly exact has followed whatever bends there are.
            if not diagnostics.breaks and relative > 1e-4:
                squares = residuals[:, k] ** 2 / np.maximum(variances[:, k], 1e-300)
                notes += fit_notes.rough_notes(posterior, diagnostics.rough, squares)
            notes += fit_notes.trust_notes(
                diagnostics, relative, float(check.coverage()), len(used)
            )
            if not diagnostics.random:  # whose scatter may have a long tail
                notes += fit_notes.surprise_notes(check, spread, [rows[row] for row in used])
        outputs.append(
            Output(
                name=posterior.outputs[k],
                unit=declared.unit,
                period=declared.period or 0,
                runs=runs,
                failed=failed,
                mean=mean[k],
                variance=variance[k],
                std=std[k],
                quantiles=quantiles.get(k, {}),
                noise=noise[k] if noise[k].value > 0 else None,
                scatter=scatter[k] if diagnostics.random else None,
                std_with_noise=with_noise.get(k),
                gradient_error=gradient_error,
                cheaper=_help(cheaper),
                influence=influences[k],
                error=float(check.rms),
                relative_error=relative,
                coverage=float(check.coverage()),
                diagnostics=diagnostics,
                notes=notes,
                position=_position(posterior, k),
            )
        )
    aggregated = _influences(posterior.sobol().aggregated, inputs.names, [0])[0]
    return Findings(
        outputs,
        aggregated,
        inputs.dependent,
        len(inputs),
        size,
        crash_lines(posterior),
        rows,
        left_out,
    )


def _quantiles(
    posterior: Posterior, places: list[int], levels: list[float], every: bool
) -> dict[int, dict[float, Quantity]]:
    size = len(posterior.outputs)
    if not levels:
        return {}
    if size <= (_MOST_QUANTILES if every else MOST_OUTPUTS):
        found = quantities(posterior.quantile(levels))
        return {k: dict(zip(levels, found[k::size], strict=True)) for k in places}
    numbers = [k for k in places if not _position(posterior, k)]
    return {
        k: dict(zip(levels, quantities(posterior[k].quantile(levels)), strict=True))
        for k in (numbers if len(numbers) <= (MOST_ALONE if every else MOST_OUTPUTS) else ())
    }


def _stds_with_noise(
    posterior: Posterior, places: list[int], typical: Mapping[int, Quantity]
) -> dict[int, Quantity]:
    known = {k: posterior._core.report(k).known_noise for k in places}
    if not (noisy := [k for k in places if known[k] > 0 or typical[k].value > 0]):
        return {}
    size = len(posterior.outputs)
    stds = posterior.noise(posterior.inputs._sample(64) if size <= 100 else None)._core.draws
    learned = (stds.reshape(len(stds), -1, size)[..., noisy] ** 2).mean(axis=1)
    own = posterior.variance()._core.draws[:, noisy]
    draws = np.sqrt(
        own + learned[np.arange(len(own)) % len(learned)] + [known[k] ** 2 for k in noisy]
    )
    found = quantities(Estimate._shaped(_core.Estimate(draws), (len(noisy),)))
    return {
        k: replace(q, value=float(m))
        for k, q, m in zip(noisy, found, np.median(draws, axis=0), strict=True)
    }


def _places(posterior: Posterior, most: int) -> list[int]:
    """An output that is in no series is always among them, if there are series."""
    layout, size = posterior._layout, len(posterior.outputs)
    chosen = np.full(size, bool(layout.series))
    for series in layout.series:
        chosen[series.outputs] = False
    chosen[np.linspace(0, size - 1, min(most, size)).round().astype(int)] = True
    return np.flatnonzero(chosen).tolist()


def _position(posterior: Posterior, output: int) -> tuple[str, tuple[float, ...]] | None:
    for series in posterior._layout.series:
        if 0 <= output - series.first < len(series.positions):
            return series.name, tuple(series.positions[output - series.first].tolist())
    return None


def _field_checks(
    posterior: Posterior, reports: Mapping[int, Diagnostics], y: Array, left_out: LeaveOneOut
) -> dict[int, FieldCheck]:
    """For each output of a field. Outputs next to each other that were fitted alike are one."""

    def field_of(k: int) -> tuple[object, ...]:
        series = _position(posterior, k)
        return reports[k].latents, reports[k].timings, reports[k].r_hat, series and series[0]

    checks: dict[int, FieldCheck] = {}
    for (latents, *_), found in groupby(reports, field_of):
        if latents and (own := list(found)):
            span = slice(own[0], own[-1] + 1)
            part = LeaveOneOut(left_out.residuals[:, span], left_out.variances[:, span])
            checks |= dict.fromkeys(own, field_check(y[:, span], part, reports[own[0]]))
    return checks


def _quantities(estimate: Estimate, places: list[int]) -> dict[int, Quantity]:
    return dict(
        zip(places, quantities(estimate[places] if estimate.shape else estimate), strict=True)
    )


def _influences(sobol: Sobol, names: Sequence[str], places: list[int]) -> dict[int, Influence]:
    if not sobol._within_limit:
        return dict.fromkeys(places, Influence({}, {}, {}))
    estimates = sobol.first, sobol.total, sobol.shapley
    kinds = [quantities(each[places] if len(each.shape) > 1 else each) for each in estimates]
    return {
        place: Influence(
            *(
                dict(zip(names, kind[k * len(names) : (k + 1) * len(names)], strict=True))
                for kind in kinds
            )
        )
        for k, place in enumerate(places)
    }


def _help(check: CheaperCheck | None) -> Help | None:
    if check is None:
        return None
    scale = quantities(check.scale)[0]
    return Help(scale, check.discrepancy, check.error, check.error_alone, check.contradicted)


def bad_run_notes(posterior: Posterior, rows: Sequence[int]) -> list[str]:
    """For a fit whose own summary is not shown."""
    checks = [posterior.diagnostics(k) for k in _places(posterior, 1000)]
    failed = sorted({rows[row] for check in checks for row in check.failed})
    doubted = sorted({rows[row] for check in checks for row in check.doubted})
    notes = [fit_notes.failure_note(failed)] if failed else []
    if doubted:
        notes.append(fit_notes.set_aside_note(doubted))
    return notes
