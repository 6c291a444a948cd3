"""The runs of a fit and its diagnostics: what results such as an optimum refer back to."""

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, frozen
from bayeschaos._layout import Layout
from bayeschaos.checks import Break, Diagnostics
from bayeschaos.inputs import Inputs
from bayeschaos.outputs import Output


class Fit:
    __slots__ = ("_core", "_layout")

    def __init__(self, core: _core.Posterior, layout: Layout) -> None:
        self._core = core
        self._layout = layout

    @property
    def inputs(self) -> Inputs:
        """The inputs, with the laws that its statistics are over."""
        return self._layout.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        """The outputs' names."""
        return self._layout.outputs

    @property
    def X(self) -> Array:
        """The runs as they were given, failed ones too."""
        return self.inputs._shown(self._core.x)

    @property
    def y(self) -> Array:
        """The runs' outputs, with NaN where one failed."""
        return self._by_run(self._core.y)

    @property
    def positions(self) -> Array:
        """The times or places of its curve's values. A field has a row for each place."""
        own = self._layout.only_series().positions
        if own.shape[1] == 0:
            return np.arange(len(own), dtype=float)
        shaped: Array = frozen(own[:, 0] if own.shape[1] == 1 else own)
        return shaped

    def diagnostics(self, output: str | int | None = None) -> Diagnostics:
        """How the fit of one output went, and what it found."""
        report = self._core.report(self._layout.position(output))
        sampler = report.convergence
        return Diagnostics(
            tuple(report.failed),
            report.distinct_runs,
            report.gradients,
            report.observations,
            report.constant,
            report.repeats_disagree,
            _scale_name(report.warp),
            report.directions,
            report.limited,
            tuple(report.doubted),
            tuple(self.inputs.names[i] for i in report.rough),
            sampler.draws,
            sampler.r_hat,
            sampler.effective_size,
            sampler.acceptance,
            sampler.divergences,
            sampler.converged,
            report.warp.bounds,
            report.censored,
            tuple(_break(found, self.inputs.names) for found in report.breaks),
            report.latents,
            report.timings,
            tuple(report.too_short),
            report.random,
        )

    def output(self, name: str | int | None = None) -> Output:
        """What was declared of an output."""
        return Output._restored(self._core.output(self._layout.position(name)))

    def _label(self, output: str | int | None) -> str:
        """For a heading or an axis."""
        name, unit = self.outputs[self._layout.position(output)], self.output(output).unit
        return f"{name} [{unit}]" if unit else name

    def _by_run(self, values: Array) -> Array:
        shaped: Array = frozen(values.reshape(len(values), *self._layout.shape))
        return shaped


def _break(found: _core.Break, names: tuple[str, ...]) -> Break:
    return Break(
        {names[i]: float(found.point[i]) for i in found.inputs},
        {names[i]: (float(found.low[i]), float(found.high[i])) for i in found.inputs},
        found.probability,
    )


def _scale_name(warp: _core.Warp) -> str:
    if warp.size == 0:
        return "y"
    shifted = f"y {'-' if warp.origin > 0 else '+'} {abs(warp.origin):.4g}"
    if inverse := ("", "asinh", "atanh")[warp.kind]:
        return f"{inverse}({f'({shifted})' if warp.origin else 'y'} / {warp.size:.4g})"
    if warp.origin == 0:
        distance = "y" if warp.size > 0 else "-y"
    elif warp.size > 0:
        distance = shifted
    else:
        distance = f"{warp.origin:.4g} - y"
    if abs(warp.power) < 0.005:
        return f"log({distance})"
    return f"{distance if distance == 'y' else f'({distance})'}^{warp.power:.2f}"
