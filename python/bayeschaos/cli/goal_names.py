"""Goals and limits as the command line and a study's file name them."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from bayeschaos._names import listed
from bayeschaos.goals import NAMED, Exceedance, Goal, Maximum, Minimum
from bayeschaos.limits import Limit

GOALS = [*NAMED, "exceedance", "failure"]


def goal_of(
    name: str | None, threshold: float | None, average_over: Sequence[str], limits: Sequence[Limit]
) -> Goal:
    name = name or ("failure" if limits else "surrogate")
    if name not in GOALS:
        raise ValueError(f"the goal is one of {listed(GOALS, 12)}, not {name!r}")
    if (name == "exceedance") != (threshold is not None):
        raise ValueError("the goal exceedance needs a threshold, and no other takes one")
    if name in ("minimum", "maximum"):
        return (Minimum if name == "minimum" else Maximum)(average_over=average_over, limits=limits)
    if average_over:
        raise ValueError("only a minimum or a maximum is averaged over inputs")
    if name == "pareto" and limits:
        return Minimum(limits=limits)
    if (name == "failure") != bool(limits):
        raise ValueError("the goal failure needs limits, and besides it only an optimum takes them")
    if any(each.probability for each in limits):
        raise ValueError(
            "a limit's probability is for the goal minimum or maximum, with inputs to average over"
        )
    return limits or (name if threshold is None else Exceedance(threshold))


def add_limits(parser: Any) -> None:
    about = (
        "one that must be kept, such as 'stress<=300', or 'stress<=300@1e-3' with the probability "
    )
    about += "with which a design may break it; may repeat"
    parser.add_argument("--limit", type=_limit, action="append", default=[], help=about)


def _limit(text: str) -> Limit:
    try:
        name, side, end = re.split(r"([<>])=?(?=[^<>]*$)", text)
        end, at, chance = end.partition("@")
        ends = {"upper" if side == "<" else "lower": float(end)}
        ends |= {"probability": float(chance)} if at else {}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not such as 'stress<=300'") from None
    try:
        return Limit(name.strip(), **ends)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def limits_in(table: Any) -> list[Limit]:
    """Of a file's [limits]."""
    if not isinstance(table, dict) or not all(
        isinstance(ends, dict) and ends.keys() <= {"lower", "upper", "probability"}
        for ends in table.values()
    ):
        raise ValueError("[limits] takes lines such as stress = { lower = 0, upper = 300 }")
    return [Limit(name, **ends) for name, ends in table.items()]
