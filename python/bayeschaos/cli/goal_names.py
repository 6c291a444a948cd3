"""Goals as the command line and a study's file name them."""

from collections.abc import Sequence

from bayeschaos._names import listed
from bayeschaos.goals import NAMED, Exceedance, Goal, Maximum, Minimum

GOALS = [*NAMED, "exceedance"]


def goal_of(name: str, threshold: float | None, average_over: Sequence[str]) -> Goal:
    if name not in GOALS:
        raise ValueError(f"the goal is one of {listed(GOALS, 12)}, not {name!r}")
    if (name == "exceedance") != (threshold is not None):
        raise ValueError("the goal exceedance needs a threshold, and no other takes one")
    if name in ("minimum", "maximum"):
        return (Minimum if name == "minimum" else Maximum)(average_over=average_over)
    if average_over:
        raise ValueError("only a minimum or a maximum is averaged over inputs")
    return name if threshold is None else Exceedance(threshold)
