"""The result of a fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, frozen, seed_of, whole
from bayeschaos._layout import Layout
from bayeschaos._runs import check_alignment, noise_of, outputs_of, warn_of_failures
from bayeschaos.checks import Diagnostics, LeaveOneOut
from bayeschaos.estimate import Estimate
from bayeschaos.functions import Draws, Function
from bayeschaos.inputs import Inputs
from bayeschaos.sobol import Sobol
from bayeschaos.summary import summary


class Posterior:
    """What the runs say about the simulator. Print it for a summary."""

    __slots__ = ("_core", "_layout", "_mean", "_sobol")

    def __init__(self, core: _core.Posterior, layout: Layout) -> None:
        self._core = core
        self._layout = layout
        self._mean = Function(core.mean_function, layout)
        self._sobol = Sobol(core.sobol(), layout)

    @property
    def inputs(self) -> Inputs:
        return self._layout.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        """The outputs' names."""
        return self._layout.outputs

    @property
    def X(self) -> Array:
        """The runs as they were given, failed ones too."""
        return self._core.x

    @property
    def y(self) -> Array:
        return self._by_run(self._core.y)

    def __call__(self, X: Any) -> Any:
        """The posterior mean alone: the fast path."""
        return self._mean(X)

    def gradient(self, X: Any) -> Array:
        """The gradient of the posterior mean, with the inputs on the last axis."""
        return self._mean.gradient(X)

    def predict(self, X: Any) -> Estimate:
        """The simulator at X. What the basis misses is in the error bar, and noise is not."""
        points, shape = self.inputs._points(X)
        core = self._core.predict(points, self._layout.threads)
        names = ((),) * len(shape) + self._layout.names
        return Estimate._shaped(core, shape + self._layout.shape, names)

    def mean(self) -> Estimate:
        """The output's mean over the inputs' law."""
        return self._by_output(self._core.mean)

    def variance(self) -> Estimate:
        return self._by_output(self._core.variance)

    def std(self) -> Estimate:
        return self._by_output(self._core.std)

    def noise(self) -> Estimate:
        """The standard deviation of learned noise; 0 if none was learned."""
        return self._by_output(self._core.noise)

    def sobol(self) -> Sobol:
        return self._sobol

    def draw(self, count: int, seed: int = 0) -> Draws:
        """Functions that the simulator could be."""
        count = whole(count, "the number of draws", 1)
        cores = self._core.draw(count, seed_of(seed), self._layout.threads)
        return Draws([Function(core, self._layout) for core in cores])

    def leave_one_out(self) -> LeaveOneOut:
        """Predict each run from the others. Its repeats are left out with it."""
        core = self._core.leave_one_out(self._layout.threads)
        return LeaveOneOut(self._by_run(core.residuals), self._by_run(core.variances))

    def diagnostics(self, output: str | int | None = None) -> Diagnostics:
        report = self._core.report(self._layout.position(output))
        sampler = report.convergence
        return Diagnostics(
            tuple(report.failed),
            report.distinct_runs,
            report.constant,
            report.repeats_disagree,
            sampler.draws,
            sampler.r_hat,
            sampler.effective_size,
            sampler.acceptance,
            sampler.divergences,
            sampler.converged,
        )

    def update(
        self,
        X: Any,
        y: Any,
        *,
        noise: ArrayLike | None = None,
        refit: bool = True,
        progress: Callable[[float], object] | None = None,
    ) -> "Posterior":
        """A new posterior with more runs: the same as a fit of them all.

        noise: of the new runs, if the fit had one for each run.
        refit: False holds the hyperparameters, which is much faster and suits a few more runs.
        """
        check_alignment(X, y)
        points, _ = self.inputs._points(X)
        values, _, _ = outputs_of(y, self.outputs)
        std = np.empty((0, 0)) if noise is None else noise_of(noise)
        core = self._core.update(points, values, std, bool(refit), self._layout.threads, progress)
        warn_of_failures(values)
        return Posterior(core, self._layout)

    def __str__(self) -> str:
        return summary(self)

    def __repr__(self) -> str:
        outputs = self.outputs[0] if len(self.outputs) == 1 else f"{len(self.outputs)} outputs"
        return f"<Posterior of {outputs}: {len(self.X)} runs, {len(self.inputs)} inputs>"

    def _by_output(self, method: Callable[[int], _core.Estimate]) -> Estimate:
        layout = self._layout
        return Estimate._shaped(method(layout.threads), layout.shape, layout.names)

    def _by_run(self, values: Array) -> Array:
        shaped: Array = frozen(values.reshape(len(values), *self._layout.shape))
        return shaped
