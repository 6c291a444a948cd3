"""From measured outputs to the posterior of the inputs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, floats, frozen, seed_of, whole
from bayeschaos._fit import Fit
from bayeschaos._frames import Frame, bullets, html_table
from bayeschaos._labels import rows_in_order
from bayeschaos._layout import Layout, Series
from bayeschaos._names import listed
from bayeschaos._text import estimates_table, notes_section, quantities
from bayeschaos.choices import category_chances, chance_lines
from bayeschaos.curves import Curves
from bayeschaos.estimate import Estimate
from bayeschaos.laws import Categorical

_R_HAT_LIMIT = 1.05


class Calibration:
    """The inputs that could have given the measurements. Print it for a summary.

    samples: (samples, inputs), from independent chains, one after another.
    r_hat, effective_size: whether the chains agree, and how many samples they are worth.
    log_evidence: the log density of the measurements, to compare models by.
    """

    def __init__(self, core: _core.Calibration, layout: Layout, measured: Array) -> None:
        self._samples: Array = frozen(np.array(core.samples))
        self.samples = layout.inputs._shown(self._samples)
        self.r_hat, self.effective_size = core.r_hat, core.effective_size
        self.log_evidence = core.log_evidence
        self._layout, self._misfit = layout, core.misfit
        self._noise, self._discrepancy = np.array(core.noise), np.array(core.discrepancy)
        self._counts = (~np.isnan(measured)).sum(axis=0)
        self._measured, self._spreads = measured, np.array(core.spreads)

    @property
    def x(self) -> Estimate:
        """Each input's estimate. If there are several separate answers, look at `samples`."""
        names = self._layout.inputs.names
        return Estimate._shaped(_core.Estimate(self._samples), (len(names),), (names,))

    @property
    def noise(self) -> Estimate:
        """(outputs) The standard deviation of a measurement."""
        return self._by_output(self._noise)

    @property
    def discrepancy(self) -> Estimate:
        """(outputs) The standard deviation of the simulator's own error."""
        return self._by_output(self._discrepancy)

    @property
    def converged(self) -> bool:
        """Whether the chains agree well enough to trust the samples."""
        return self.r_hat <= _R_HAT_LIMIT

    def credibility(self, x: Any) -> Any:
        """The probability of the smallest region of likely inputs that holds x.

        Above 0.95, the measurements speak against x.
        """
        from scipy.spatial import KDTree  # slow to import

        points, shape = self._layout.inputs._points(x)
        spreads = self._samples.std(axis=0)
        scales = np.where(spreads > 0, spreads, 1)
        tree = KDTree(self._samples / scales)
        rank = round(len(self.samples) ** 0.5)
        own = tree.query(tree.data, [rank + 1])[0].ravel()
        theirs = tree.query(points / scales, [rank])[0]
        return (own < theirs).mean(axis=1).reshape(shape)[()]

    def to_frame(self) -> Frame:
        """The samples, with a column for each input."""
        return self._layout.inputs._frame(self._samples)

    def _repr_html_(self) -> str:
        return html_table(self.x.to_frame()) + bullets(self._notes())

    def to_arviz(self) -> Any:
        """For ArviZ, from the extra `bayeschaos[arviz]`.

        It keeps the names chain and draw for itself, so inputs of those names gain an underscore.
        """
        import arviz

        names: list[str] = []
        for name in self._layout.inputs:
            reserved = name in ("chain", "draw")
            while reserved and name in self._layout.inputs:
                name += "_"
            names.append(name)
        chains = self._samples.T.reshape(len(self._layout.inputs), _core.Calibration.chains, -1)
        groups: Any = {"posterior": dict(zip(names, chains, strict=True))}
        old = arviz.__version__.startswith("0.")
        return arviz.from_dict(**groups) if old else arviz.from_dict(groups)

    def __str__(self) -> str:
        inputs = self._layout.inputs
        places = zip(inputs.items(), quantities(self.x), strict=True)
        rows = {inputs._label(n): x for (n, law), x in places if not isinstance(law, Categorical)}
        first = int(np.argmax(self._counts > 0))
        for label, draws in ("noise", self._noise), ("discrepancy", self._discrepancy):
            if np.ptp(draws[:, first]) > 0:
                name = f"{label} (std) of {self._layout.outputs[first]}"
                rows[name] = quantities(self._by_output(draws))[first]
        count = int(self._counts.sum())
        lines = [
            f"Calibration to {count} measurement{'s' * (count != 1)}",
            "",
            *estimates_table(rows),
            *chance_lines(category_chances(inputs, self._samples)),
            "",
            f"R-hat {self.r_hat:.3f}; worth about {self.effective_size:.0f} independent samples",
        ]
        return "\n".join(lines + notes_section(self._notes()))

    def __repr__(self) -> str:
        return f"<Calibration: {len(self.samples)} samples of {len(self._layout.inputs)} inputs>"

    def _notes(self) -> list[str]:
        notes = []
        measured = np.count_nonzero(self._counts)
        if self._misfit > measured + 4 * np.sqrt(2 * measured) + 4:
            notes.append(
                "No inputs reproduce the measurements, so the intervals are too narrow. Check "
                "their units and their noise, or allow a discrepancy."
            )
        present = self._counts > 0
        values, noise = self._measured[:, present], np.median(self._noise, axis=0)[present]
        scatter = np.nansum(((values - np.nanmean(values, axis=0)) / noise) ** 2)
        repeats = self._counts.sum() - measured
        if scatter > repeats + 4 * np.sqrt(2 * repeats) + 8:
            notes.append(
                "Repeated measurements differ by far more than their noise, so the intervals are "
                "too narrow. Raise the noise, or learn it."
            )
        if np.ptp(self._noise[:, present]) > 0 and (noise > 2 * self._spreads[present]).all():
            notes.append(
                "The measurements are so far from all outputs that they were taken as noise, and "
                "teach nothing. Check their units."
            )
        if not self.converged:
            notes.append("The chains disagree. Take more samples, or give the noise.")
        return notes

    def _by_output(self, draws: Array) -> Estimate:
        return Estimate._shaped(_core.Estimate(draws), self._layout.shape, self._layout.names)

    @property
    def _weights(self) -> Array:
        """How much an error in each output's surrogate matters."""
        noise = (self._noise**2).mean(axis=0) / np.maximum(self._counts, 1)
        return np.where(self._counts > 0, 1 / (noise + (self._discrepancy**2).mean(axis=0)), 0)


def calibrate(
    posterior: Fit,
    measured: Any,
    *,
    noise: ArrayLike | Mapping[str, float] | Literal["learn"] = "learn",
    discrepancy: ArrayLike | Mapping[str, float] | Literal["learn"] | None = None,
    positions: ArrayLike | None = None,
    prior: Mapping[str, Any] | None = None,
    surrogate_error: bool = True,
    samples: int = 4000,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> Calibration:
    """The posterior of the inputs, with the surrogate's own uncertainty integrated out.

    measured: (outputs) or (repeats, outputs), or by name. NaN marks one that was not measured.
        A curve that was measured at positions of its own is given as `Curves`, one for each repeat.
    noise: the standard deviation of a measurement: one number, one an output, or "learn".
    discrepancy: the same for the simulator's own error, which repeats do not average away.
    positions: (outputs, dimensions) where the outputs are, to make the discrepancy smooth; by
        default those of the fit.
    prior: laws for some inputs, in place of those of the fit.
    surrogate_error: False takes the surrogate as exact, for comparison.
    """
    if not isinstance(posterior, Fit):
        raise ValueError(f"calibrate takes the result of fit, not {posterior!r}")
    fitted, layout = posterior._core, posterior._layout
    if isinstance(measured, Curves):  # the fit is read where they were measured
        name, (places, measured) = layout.only_series().name, measured._readings()
        fitted = _core.at_positions(fitted, places[:, None])
        series = Series(name, 0, places[:, None])
        layout = replace(layout, outputs=tuple(fitted.labels.outputs), series=(series,))
    values = _by_output(measured, layout, "measured")
    if (
        positions is None
        and discrepancy is not None
        and layout.series
        and len(layout.entries()) == 1
    ):
        positions = layout.series[0].positions if layout.series[0].positions.size else None
    positions = rows_in_order(positions, layout.outputs, "positions")
    places = (
        np.empty((0, 0)) if positions is None else np.atleast_1d(floats(positions, "positions"))
    )
    options = _core.CalibrateOptions(
        _stds(noise, layout, "noise"),
        np.empty(0) if discrepancy is None else _stds(discrepancy, layout, "discrepancy"),
        isinstance(discrepancy, str),
        places if places.ndim > 1 else places[:, None],
        None if prior is None else layout.inputs._replaced(prior)._core,
        bool(surrogate_error),
        whole(samples, "samples"),
        seed_of(seed),
    )
    core = _core.calibrate(fitted, values, options, layout.threads, progress)
    return Calibration(core, layout, values)


def _by_output(given: Any, layout: Layout, what: str) -> Array:
    """(repeats, outputs)"""
    size = len(layout.outputs)
    if not hasattr(given, "keys") or not any(isinstance(k, str) for k in list(given.keys())):
        values = floats(given, what)
        if values.ndim > 2 or (size > 1 and values.shape[-1:] != (size,)):
            raise ValueError(f"{what} has the shape {values.shape}, for {size} outputs")
        return values if values.ndim == 2 else values.reshape(-1, size)
    known = {*layout.outputs, *layout.entries()}
    if unknown := [name for name in list(given.keys()) if name not in known]:
        raise ValueError(f"there is no output {unknown[0]!r}; they are {listed(layout.entries())}")
    blocks = {
        name: _block(given[name], layout.span(name), f"{what} of {name!r}")
        for name in list(given.keys())
    }
    values = np.full((max(map(len, blocks.values())), size), np.nan)
    for name, block in blocks.items():
        values[: len(block), layout.span(name)] = block
    return values


def _block(given: Any, span: slice | int, what: str) -> Array:
    """(repeats) of one output, or (repeats, positions) of a curve."""
    if isinstance(given, Curves):
        raise ValueError(
            f"{what} must be at the fit's positions. For others, "
            "calibrate post[name] with the Curves alone"
        )
    values = floats(given, what)
    if isinstance(span, int):
        return values.ravel()
    if values.ndim > 2 or values.shape[-1:] not in ((), (span.stop - span.start,)):
        raise ValueError(
            f"{what} has the shape {values.shape}, for {span.stop - span.start} positions"
        )
    return np.atleast_2d(values)


def _stds(given: Any, layout: Layout, what: str) -> Array:
    """One for each output, or none if they are to be learned."""
    if isinstance(given, str):
        if given != "learn":
            raise ValueError(f"{what} must be a standard deviation or 'learn', not {given!r}")
        return np.empty(0)
    if not hasattr(given, "keys") and np.size(given) == 1:
        return np.full(len(layout.outputs), floats(given, what).item())
    stds = _by_output(given, layout, what)
    if len(stds) != 1:
        raise ValueError(f"{what} is one standard deviation, or one for each output")
    return stds.ravel()
