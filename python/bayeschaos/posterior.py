"""The result of a fit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core, _views
from bayeschaos._arrays import Array, threads_of, whole
from bayeschaos._derived import derived
from bayeschaos._frames import Frame, joined
from bayeschaos._gradients import gradients_of
from bayeschaos._labels import check_alignment
from bayeschaos._layout import Layout, Series
from bayeschaos._runs import noise_of, runs_of, warn_of_failures
from bayeschaos._series import as_fitted, positions_of
from bayeschaos.calibration import Calibration
from bayeschaos.checks import LeaveOneOut
from bayeschaos.decisions import Decisions
from bayeschaos.estimate import Estimate
from bayeschaos.functions import Function, Polynomial
from bayeschaos.inputs import Inputs
from bayeschaos.insights import ActiveDirections, CheaperCheck
from bayeschaos.laws import Categorical
from bayeschaos.limits import Limits
from bayeschaos.linear import Functional
from bayeschaos.observe import Observation, cores_of
from bayeschaos.optimum import Optimum, Pareto
from bayeschaos.sobol import Sobol


class Posterior(Decisions):
    """What the runs say about the simulator. Print it for a summary."""

    __slots__ = ("_cheaper", "_mean", "_sobol")

    def __init__(self, core: _core.Posterior, layout: Layout) -> None:
        super().__init__(core, layout)
        self._mean = Function(core.mean_function, layout)
        self._sobol = Sobol(core.sobol(), layout)
        self._cheaper: list[_core.CheaperCheck] | None = None

    def __call__(self, X: Any) -> Any:
        """The posterior mean alone: the fast path."""
        self._core.check_mean()
        return self._mean(X)

    def gradient(self, X: Any) -> Array:
        """The gradient of the posterior mean, with the inputs on the last axis."""
        self._core.check_mean()
        return self._mean.gradient(X)

    def predict(self, X: Any) -> Estimate:
        """The simulator at X, or a functional of it from `bayeschaos.linear`.

        What the basis misses is in the error bar, and noise is not. Of a random simulator, this is
        the mean of its runs there; `simulate` gives the runs themselves.
        """
        if isinstance(X, Functional):
            cores, shape = X._on(self.inputs)
            return self._at(self._core.predict_functionals(cores, self._layout.threads), shape)
        points, shape = self.inputs._points(X)
        return self._at(self._core.predict(points, self._layout.threads), shape)

    def predict_covariance(self, X: Any) -> Array:
        """(points, outputs, outputs) At each point, the covariance between the outputs' errors."""
        points, shape = self.inputs._points(X)
        covariance = self._core.predict_covariance(points, self._layout.threads)
        return covariance.reshape(*shape, len(self.outputs), len(self.outputs))

    def mean(self) -> Estimate:
        """The output's mean over the inputs' law."""
        return self._at(self._core.mean(self._layout.threads), ())

    def variance(self) -> Estimate:
        """The output's variance over the inputs' law."""
        return self._at(self._core.variance(self._layout.threads), ())

    def std(self) -> Estimate:
        """The output's standard deviation over the inputs' law."""
        return self._at(self._core.std(self._layout.threads), ())

    def noise(self, X: Any = None) -> Estimate:
        """The standard deviation of learned noise or scatter, typically or at X; 0 without any."""
        if X is None:
            return self._at(self._core.noise(), ())
        points, shape = self.inputs._points(X)
        return self._at(self._core.noise_at(points), shape)

    def gradient_error(self) -> Estimate:
        """The error of the gradients that were given, as a share of their size; 0 without any."""
        return self._at(self._core.gradient_error(), ())

    def active_directions(
        self, count: int | None = None, output: str | int | None = None
    ) -> ActiveDirections:
        """The `count` directions along which the output changes most; by default up to three."""
        size = len(self.inputs)
        count = min(size, 3) if count is None else whole(count, "the number of directions", 1)
        core = _core.active_directions(
            self._core, count, self._layout.position(output), self._layout.threads
        )
        return ActiveDirections(
            Estimate._shaped(core.directions, (count, size), ((), self.inputs.names)),
            Estimate._shaped(core.shares, (count,)),
            Estimate._shaped(core.angles, (count,)),
        )

    def cheaper(self, output: str | int | None = None) -> CheaperCheck | None:
        """How much the cheaper simulator helped, if there was one. This fits again without it."""
        if self._cheaper is None:
            self._cheaper = _core.check_cheaper(self._core, self._layout.threads)
        if not self._cheaper:
            return None
        core = self._cheaper[self._layout.position(output)]
        return CheaperCheck(
            Estimate._shaped(core.scale, ()),
            core.discrepancy,
            core.error,
            core.error_alone,
            core.contradicted,
        )

    def sobol(self) -> Sobol:
        """The share of the variance that each input causes."""
        return self._sobol

    def leave_one_out(self) -> LeaveOneOut:
        """Predict each run from the others. Its repeats are left out with it."""
        core = self._core.leave_one_out(self._layout.threads)
        return LeaveOneOut(self._by_run(core.residuals), self._by_run(core.variances))

    def derive(self, function: Callable[[Any], Any]) -> "Posterior":
        """The posterior of a function of the outputs, such as `lambda curves: curves.max(-1)`.

        The function gets (runs, outputs), which a name indexes too. It gives a value for each run,
        a row of them, or a mapping of names to values. The result cannot be updated or saved.
        """
        return _restored(derived(self._core, self._layout, function), self._layout.threads)

    def under(self, inputs: Any) -> "Posterior":
        """The same posterior under other laws of its inputs, with no new run.

        inputs: `Inputs`; or new laws for some of them, by name; or the result of `calibrate`. A
            number or a category's name holds an input there. If a law leaves the range that was
            fitted, the runs are fitted again for both, and the error bars grow.
        """
        if not isinstance(inputs, Mapping) or all(
            hasattr(v, "shape") and np.ndim(v) for v in inputs.values()
        ):
            inputs = Inputs.from_samples(inputs)
        elif not isinstance(inputs, Inputs):
            inputs = {k: Categorical([v]) if isinstance(v, str) else v for k, v in inputs.items()}
        own = self.inputs
        if isinstance(inputs, Inputs) and len(inputs) == len(own):
            own = Inputs(dict(own), outputs=own.outputs)  # nothing of their dependence is kept
        laws = own._replaced(inputs)
        core = _core.under(self._core, laws._core, self._layout.threads)
        return Posterior(core, replace(self._layout, inputs=laws))

    def __getitem__(self, name: str | int) -> "Posterior":
        """The posterior of one curve, field or output among several."""
        span = self._layout.span(name)
        first, end = (span, span + 1) if isinstance(span, int) else (span.start, span.stop)
        return _restored(_core.select_outputs(self._core, first, end - first), self._layout.threads)

    __iter__ = None  # indexing does not make it a sequence

    def at(self, positions: ArrayLike) -> "Posterior":
        """The posterior of its curve or field at other positions, within those of the runs."""
        own = self._layout.only_series().positions
        wanted = positions_of(positions)
        if wanted.shape == (own.shape[1], 1):  # one point in space
            wanted = wanted.T
        return _restored(_core.at_positions(self._core, wanted), self._layout.threads)

    def update(
        self,
        X: Any = None,
        y: Any = None,
        *,
        noise: ArrayLike | None = None,
        gradients: Any = None,
        observations: Iterable[Observation] | None = None,
        refit: bool = True,
        progress: Callable[[float], object] | None = None,
    ) -> "Posterior":
        """A new posterior with more runs or observations: the same as a fit of them all.

        noise: of the new runs, if the fit had one for each run.
        refit: False holds the hyperparameters, which is much faster and suits a few more runs.
        """
        check_alignment(X=X, y=y, gradients=gradients, noise=noise)
        points, values, _, _ = runs_of(self.inputs, X, as_fitted(y, self._layout), self.outputs)
        extras = _core.Extras(
            np.empty((0, 0)) if noise is None else noise_of(noise, self.outputs),
            gradients_of(gradients, len(points), self._layout),
            cores_of(observations, self._layout),
        )
        core = self._core.update(
            points, values, extras, bool(refit), self._layout.threads, progress
        )
        warn_of_failures(core, values)
        return Posterior(core, self._layout)

    def polynomial(self, output: str | int | None = None) -> Polynomial:
        """The posterior mean of one output, projected onto polynomials in the inputs."""
        (core,) = self._core.projections([self._layout.position(output)], self._layout.threads)
        return Polynomial(core, self.inputs)

    def coefficients(self) -> Frame:
        """The mean's terms, one a row: `degree_INPUT` and `coefficient_OUTPUT` columns."""
        import pandas as pd  # slow to import

        degrees, columns = [f"degree_{name}" for name in self.inputs], {}
        cores = self._core.projections(range(len(self.outputs)), self._layout.threads)
        for name, core in zip(self.outputs, cores, strict=True):
            polynomial = Polynomial(core, self.inputs)
            index = pd.MultiIndex.from_arrays(list(polynomial.terms.degrees.T), names=degrees)
            columns[f"coefficient_{name}"] = pd.Series(polynomial.coefficients, index)
        return pd.concat(columns, axis=1, sort=False).fillna(0).copy().reset_index()

    def to_frame(self) -> Frame:
        """A row for each output's mean, standard deviation and variance."""
        found = {"mean": self.mean(), "std": self.std(), "variance": self.variance()}
        frames = {
            key: estimate.to_frame().set_axis(list(self.outputs)) for key, estimate in found.items()
        }
        return joined(frames, 0).swaplevel().loc[list(self.outputs)]

    def report(
        self,
        path: str | PathLike[str],
        *,
        limits: Limits = (),
        quantiles: ArrayLike = (),
        optimum: Optimum[Any] | Pareto[Any] | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        """Write one self-contained HTML page, for a reader who does not know the method.

        limits: whose chances of being broken it is to show.
        quantiles: probabilities, such as 0.99, to show besides 0.05, 0.5 and 0.95.
        optimum, calibration: results of this posterior, which then lead the page.
        """
        _views.write_page(self, Path(path), limits, quantiles, optimum, calibration)

    def export(self, path: str | PathLike[str]) -> None:
        """Write the model as one C99 file. wing.c has `wing`, `wing_gradient` and `wing_std`."""
        _views.write_code(self, Path(path))

    def _repr_html_(self) -> str:
        return _views.html(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, in one step, that `load` and the C++ library can read."""
        _core.save(self._core, Path(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (_core.to_bytes(self._core), self._layout.threads)

    def __str__(self) -> str:
        return _views.text(self)

    def __repr__(self) -> str:
        outputs = self.outputs[0] if len(self.outputs) == 1 else f"{len(self.outputs)} outputs"
        return f"<Posterior of {outputs}: {len(self.y)} runs, {len(self.inputs)} inputs>"


def load(path: str | PathLike[str], *, threads: int | None = None) -> Posterior:
    """Read a saved model. No code from the file is run."""
    return _restored(_core.load(Path(path), threads_of(threads)), threads_of(threads))


def _unpickle(data: bytes, threads: int) -> Posterior:
    """Pickles name this function, so it stays here, with these arguments."""
    return _restored(_core.from_bytes(data, threads), threads)


def _restored(core: _core.Posterior, threads: int) -> Posterior:
    inputs, labels = Inputs._restored(core.inputs), core.labels
    series = tuple(Series(each.name, each.first, np.array(each.positions)) for each in core.series)
    return Posterior(core, Layout(inputs, tuple(labels.outputs), labels.flat, threads, series))
