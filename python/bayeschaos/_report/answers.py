"""The answer to a goal, in each form that the commands and the report give it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from bayeschaos._text import Quantity, estimates_table, quantities
from bayeschaos.goals import Exceedance, Goal, Maximum, Minimum, resolved
from bayeschaos.limits import Failure, Limit
from bayeschaos.optimum import Optimum, Pareto, optimum_of
from bayeschaos.posterior import Posterior


@dataclass(frozen=True, eq=False)
class Answer:
    rows: dict[str, Quantity] = field(default_factory=dict)
    """For a page's table, as are the notes."""
    notes: Sequence[str] = ()
    text: str = ""
    document: dict[str, Any] = field(default_factory=dict)
    """For JSON."""
    subject: Optimum[Posterior] | Pareto[Posterior] | Failure | None = None
    limits: dict[Limit, Quantity] = field(default_factory=dict)
    """The chance of breaking each, over the inputs' law."""
    goal: Goal = "surrogate"
    output: str | None = None

    def after(self, summary: str) -> str:
        return f"{summary}\n\n{self.text}" if self.text else summary


def answer_to(goal: Goal, posterior: Posterior, output: str | None) -> Answer:
    return replace(_answer(goal, posterior, output), goal=goal, output=output)


def answer_of(best: Optimum[Posterior] | Pareto[Posterior]) -> Answer:
    """For one that was found earlier."""
    if isinstance(best, Pareto):
        return replace(_front(best), goal=Minimum(limits=best.limits) if best.limits else "pareto")
    places = zip(best.posterior.inputs, best.location.value, strict=True)
    averaged = [name for name, x in places if math.isnan(x)]
    goal = (Maximum if best.maximised else Minimum)(average_over=averaged, limits=best.limits)
    return replace(_optimum(best), goal=goal, output=best.output)


def _answer(goal: Goal, posterior: Posterior, output: str | None) -> Answer:
    found = resolved(goal)
    if isinstance(found, Minimum) and not found._is_front(posterior._layout, output):
        return _optimum(optimum_of(posterior, found, output))
    if goal == "pareto" or isinstance(found, Minimum):
        return _front(posterior.pareto(limits=found.limits if isinstance(found, Minimum) else ()))
    if isinstance(found, tuple):
        return _failure(posterior, found)
    if isinstance(found, Exceedance):
        chances = quantities(posterior.probability(above=found.threshold))
        chance = chances[posterior._layout.position(output)]
        rows = {f"probability above {found.threshold:g}": chance}
        return Answer(rows, (), "\n".join(estimates_table(rows)), {"exceedance": asdict(chance)})
    return Answer()


def _optimum(best: Optimum[Posterior]) -> Answer:
    inputs, extreme = best.posterior.inputs, quantities(best.extreme)[0]

    notes = best._notes() if best.feasible else str(best).splitlines()[:2]
    document = {
        "x": dict(zip(inputs, best.x.tolist(), strict=True)),
        "value": best.value,
        "feasible": best.feasible,
        "predicted": best.predicted,
        "categories": best.categories,
        "probabilities": list(map(asdict, best._chances().values())),
        "extreme": asdict(extreme),
        "notes": notes,
    }
    return Answer({}, notes, str(best), {"optimum": document}, best)


def _front(front: Pareto[Posterior]) -> Answer:
    names = [*front.posterior.inputs, *front.objectives]
    runs = zip(front.x.tolist(), front.value.tolist(), strict=True)
    points = [dict(zip(names, [*x, *y], strict=True)) for x, y in runs]
    lead = f"{len(points)} runs are on the front: no other run beats them in every objective."
    return Answer(
        {}, [lead] if points else str(front).splitlines(), str(front), {"front": points}, front
    )


def _failure(posterior: Posterior, limits: Sequence[Limit]) -> Answer:
    found, layout = posterior.failure(limits), posterior._layout
    chances = {
        each: quantities((posterior.failure(each) if len(limits) > 1 else found).probability)[0]
        for each in limits
    }
    names, rows = found._layout.inputs.names, found._rows()
    probability, beta = map(asdict, rows.values())
    document = {
        "probability": probability,
        "beta": beta,
        "importance": dict(zip(names, map(asdict, quantities(found.importance)), strict=True)),
        "design_points": [dict(zip(names, x, strict=True)) for x in found.design_points.tolist()],
        "notes": found.notes,
    }
    each_limit = [
        {
            "output": layout.outputs[layout.position(each.output)],
            "lower": each.lower,
            "upper": each.upper,
            "probability": asdict(chance),
        }
        for each, chance in chances.items()
    ]
    lines = [str(found)]
    if len(limits) > 1:
        table = estimates_table({each._words(layout): p for each, p in chances.items()})
        lines += ["", "The chance of breaking each limit", *table]
    both = {"failure": document, "limits": each_limit}
    return Answer({}, found.notes, "\n".join(lines), both, found, chances)
