"""The output's distribution over the inputs' law: the part of a posterior that needs sampling."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, floats, frozen, number, seed_of, whole
from bayeschaos._fit import Fit
from bayeschaos._labels import check_alignment
from bayeschaos._progress import each_with_bar
from bayeschaos.estimate import Estimate
from bayeschaos.functions import Draw, Draws
from bayeschaos.laws import Categorical
from bayeschaos.limits import Failure, Limits, failure_of

_CURVE_POINTS = 101


class Curve(Estimate):
    """An estimate along `.x`; its intervals are a band."""

    __slots__ = ("x",)
    x: Array

    def _labels(self) -> list[list[Any]]:
        labels = super()._labels()
        return [self.x.tolist(), *labels[1:]] if self.x.ndim == 1 else labels


class Distribution(Fit):
    """The sampling error over the inputs is part of every interval here. So is a random
    simulator's scatter, but no other noise."""

    __slots__ = ()

    def draw(self, count: int, seed: int = 0) -> Draws:
        """Functions that the simulator could be; or that a random one's mean could be."""
        count, seed = whole(count, "the number of draws", 1), seed_of(seed)
        cores = self._core.draw(count, seed, self._layout.threads)
        seeds = np.random.SeedSequence(seed).generate_state(count).tolist()
        return Draws([Draw(c, self._layout, s) for c, s in zip(cores, seeds, strict=True)])

    def simulate(self, X: Any, count: int = 400, seed: int = 0) -> Array:
        """(count, points) What new runs at X could give, with a random simulator's scatter."""
        (points, shape), count = self.inputs._points(X), whole(count, "count", 1)
        runs = _core.simulate(self._core, points, count, seed_of(seed), self._layout.threads)
        return runs.reshape(count, *shape, *self._layout.shape)

    def statistic(
        self, function: Callable[[Draw], ArrayLike], draws: int = 400, seed: int = 0
    ) -> Estimate:
        """The posterior of `function(draw)`, such as `lambda f: np.median(f.sample())`."""
        drawn = self.draw(whole(draws, "draws", 2), seed)
        values = floats(each_with_bar("Draws", function, drawn), "the statistic's results")
        return Estimate._shaped(_core.Estimate(values.reshape(len(values), -1)), values.shape[1:])

    def quantile(self, probability: ArrayLike) -> Estimate:
        """The value that the output stays below with this probability.

        Give one probability or several, each from 1e-12 to 1 - 1e-12.
        """
        levels = floats(probability, "probability")
        return self._at(
            _core.quantile(self._core, levels.ravel(), self._layout.threads), levels.shape
        )

    def probability(
        self, *, above: ArrayLike | None = None, below: ArrayLike | None = None
    ) -> Estimate:
        """The chance that the output is greater than `above`, at most `below`, or both.

        For an angle, both together are an arc, which may pass the end of the period.
        """
        if above is None and below is None:
            raise ValueError("give above=, below= or both")
        check_alignment(above=above, below=below)
        low, high = np.broadcast_arrays(
            floats(-math.inf if above is None else above, "above"),
            floats(math.inf if below is None else below, "below"),
        )
        core = _core.probability(self._core, low.ravel(), high.ravel(), self._layout.threads)
        return self._at(core, low.shape)

    def failure(self, limits: Limits, *, all: bool = False) -> Failure:
        """The chance of breaking any of the limits, or `all` at once, and how that would happen."""
        return failure_of(self._core, self._layout, limits, all)

    def crash_probability(self) -> Estimate:
        """The chance that a run fails, over the inputs' law, as the runs so far show it."""
        return Estimate._shaped(_core.crash_probability(self._core), ())

    def cdf(self, values: ArrayLike | None = None) -> Curve:
        """The chance that the output is at most each value; by default over its whole range."""
        x = self._output_values(values)
        return self._curve(self.probability(below=x)._core, x)

    def density(self, values: ArrayLike | None = None, bandwidth: float | None = None) -> Curve:
        """How likely each value of the output is.

        It is smoothed within `bandwidth`, which by default is a fifth of the standard deviation.
        """
        x, reach = self._output_values(values), number(bandwidth or 0, "bandwidth")
        return self._curve(_core.density(self._core, x.ravel(), reach, self._layout.threads), x)

    def skewness(self) -> Estimate:
        """How lopsided the output's law is. It is positive if the upper tail is the longer one."""
        return self._at(_core.skewness(self._core, self._layout.threads), ())

    def kurtosis(self) -> Estimate:
        """How heavy the output's tails are. It is 3 for a normal law."""
        return self._at(_core.kurtosis(self._core, self._layout.threads), ())

    def main_effect(self, name: str | int, values: ArrayLike | None = None) -> Curve:
        """The output's mean when one input is known; by default over 99% of its law."""
        inputs = self._layout.inputs
        position = inputs._position(name)
        law = inputs[inputs.names[position]]
        if values is None and isinstance(law, Categorical):
            values = law._core.points
        elif values is None:
            values = np.unique(law.quantile(np.linspace(0.005, 0.995, 31)))
        x = law._encoded(values, inputs.names[position])
        core = _core.main_effect(self._core, position, x.ravel(), self._layout.threads)
        return self._curve(core, np.asarray(law._shown(x)))

    def _output_values(self, values: ArrayLike | None) -> Array:
        if values is not None:
            return floats(values, "values")
        lows, highs = self.quantile([0.001, 0.999]).value.reshape(2, -1)
        lowest, highest = np.transpose([self._core.report(k).warp.bounds for k in range(len(lows))])
        turns = lows > highs  # an angle that passes the end of its period
        low, high = np.where(turns, lowest, lows).min(), np.where(turns, highest, highs).max()
        margin = 0.1 * (high - low)
        ends = max(low - margin, lowest.min()), min(high + margin, highest.max())
        return np.linspace(*ends, _CURVE_POINTS)

    def _at(self, core: _core.Estimate, shape: tuple[int, ...]) -> Estimate:
        """For an array of arguments, with every output for each."""
        names = ((),) * len(shape) + self._layout.names
        return Estimate._shaped(core, shape + self._layout.shape, names)

    def _curve(self, core: _core.Estimate, x: Array) -> Curve:
        plain = self._at(core, x.shape)
        curve = Curve(core, plain._places, plain._names)
        curve.x = x[()] if x.dtype == object else frozen(x.copy())
        return curve
