"""What a posterior says of the simulator's structure, and of the cheaper one behind it."""

from dataclasses import dataclass

from bayeschaos.estimate import Estimate


@dataclass(frozen=True)
class ActiveDirections:
    """The directions along which the output changes most, in the inputs' standard variables."""

    directions: Estimate
    """(directions, inputs) Of length 1, with the largest entry positive."""
    shares: Estimate
    """(directions) Of the mean square of the gradient."""
    angles: Estimate
    """(directions) In degrees, from the span of the directions up to this one to the true span."""


@dataclass(frozen=True)
class CheaperCheck:
    """How one output stands to its cheaper simulator."""

    scale: Estimate
    discrepancy: float
    """The share of the output's variance that the scaled cheaper one does not explain."""
    error: float
    """The expected error of a prediction, as a root mean square over the inputs' law."""
    error_alone: float
    """The same without the cheaper simulator; NaN if there are too few runs for that."""
    contradicted: bool
