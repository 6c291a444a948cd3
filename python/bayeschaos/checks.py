"""How far to trust a fit."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from bayeschaos._arrays import Array, frozen


@dataclass(frozen=True)
class LeaveOneOut:
    """Each run beside what the others predict for it; shaped like y, and NaN for a failed run."""

    residuals: Array
    """The run less the prediction."""
    variances: Array
    """Of the residual, noise included."""

    @property
    def rms(self) -> Any:
        """The root mean square of the residuals."""
        return frozen(np.sqrt(self._mean(self.residuals**2)))

    def coverage(self, level: float = 0.95) -> Any:
        """The share of runs inside their intervals."""
        if not 0 < level < 1:
            raise ValueError(f"the level must be between 0 and 1, such as 0.95, not {level}")
        reach = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(self.variances)
        return frozen(self._mean(abs(self.residuals) <= reach))

    def _mean(self, values: Any) -> Any:
        """Over the runs that were used; NaN if there are none."""
        used = ~np.isnan(self.residuals)
        with np.errstate(invalid="ignore"):
            return np.sum(values, axis=0, where=used) / np.sum(used, axis=0, dtype=float)


@dataclass(frozen=True)
class Break:
    """A boundary between two regimes of an output, at which it jumps or has a kink."""

    point: dict[str, float]
    """A point on it, in the inputs that decide the regime, the strongest first."""
    reach: dict[str, tuple[float, float]]
    """The least and the greatest that the runs leave open for that point."""
    probability: float
    """That there is such a boundary."""


@dataclass(frozen=True)
class Diagnostics:
    """How the fit of one output went."""

    failed: tuple[int, ...]
    """The rows left out, counted from 0."""
    distinct_runs: int
    gradients: int
    """How many of those have one."""
    observations: int
    constant: bool
    """Every run gave the same value."""
    repeats_disagree: bool
    """Although no noise was declared."""
    scale: str
    """What was fitted: "y", or such as "log(y)" or "y^0.5". Results are of y all the same."""
    directions: int
    """How many weighted sums of the inputs the evidence added terms in."""
    limited: bool
    """Whether the fit levels off in the tails of an input or a direction."""
    doubted: tuple[int, ...]
    """The rows of a run that may have diverged. The posterior allows for both cases."""
    rough: tuple[str, ...]
    """The inputs in which the output seems to have a kink or a jump."""
    draws: int
    """Of the hyperparameters; 0 if there was nothing to sample."""
    r_hat: float
    """Split R-hat: the largest, over the shared hyperparameters and the misfit."""
    effective_size: float
    """The least, over the same."""
    acceptance: float
    divergences: int
    converged: bool
    bounds: tuple[float, float] = (-np.inf, np.inf)
    """Those that were declared, or at which the runs pile up."""
    censored: int = 0
    """How many distinct runs lie at one."""
    breaks: tuple[Break, ...] = ()
    latents: int = 0
    """For an output of a curve or a field, the latent functions that it shares with the others."""
    timings: int = 0
    """How many of those align the curves: 1 for a shift, 2 with a stretch, and more for a pace."""
    too_short: tuple[int, ...] = ()
    """The rows of runs that lack so much of the curve that they only serve as a check."""
    random: bool = False
    """Whether the simulator is random, so that its scatter is part of the output."""
