"""The answer to a goal, in each form that the commands give it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from bayeschaos._text import Quantity, estimates_table, quantities
from bayeschaos.goals import Exceedance, Goal, Minimum, resolved
from bayeschaos.limits import Failure
from bayeschaos.optimum import Optimum, Pareto, optimum_of
from bayeschaos.posterior import Posterior


@dataclass(frozen=True)
class Answer:
    rows: dict[str, Quantity] = field(default_factory=dict)
    """For a page's table, as are the notes."""
    notes: Sequence[str] = ()
    text: str = ""
    document: dict[str, Any] = field(default_factory=dict)
    """For JSON."""

    def after(self, summary: str) -> str:
        return f"{summary}\n\n{self.text}" if self.text else summary


def answer_to(goal: Goal, posterior: Posterior, output: str | None) -> Answer:
    found = resolved(goal)
    if isinstance(found, Minimum) and not found._is_front(posterior._layout, output):
        return _optimum(optimum_of(posterior, found, output))
    if goal == "pareto" or isinstance(found, Minimum):
        return _front(posterior.pareto(limits=found.limits if isinstance(found, Minimum) else ()))
    if isinstance(found, tuple):
        return _failure(posterior.failure(found))
    if isinstance(found, Exceedance):
        chances = quantities(posterior.probability(above=found.threshold))
        chance = chances[posterior._layout.position(output)]
        rows = {f"probability above {found.threshold:g}": chance}
        return Answer(rows, (), "\n".join(estimates_table(rows)), {"exceedance": asdict(chance)})
    return Answer()


def _optimum(best: Optimum[Posterior]) -> Answer:
    inputs, extreme = best.posterior.inputs, quantities(best.extreme)[0]
    rows = {f"{'greatest' if best.maximised else 'least'} {best.output}": extreme}
    rows |= {f"{inputs._label(name)} there": place for name, place in best._locations().items()}
    rows |= {f"chance of breaking: {limit}": p for limit, p in best._chances().items()}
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
    return Answer(rows if best.feasible else {}, notes, str(best), {"optimum": document})


def _front(front: Pareto[Posterior]) -> Answer:
    names = [*front.posterior.inputs, *front.objectives]
    runs = zip(front.x.tolist(), front.value.tolist(), strict=True)
    points = [dict(zip(names, [*x, *y], strict=True)) for x, y in runs]
    lead = f"{len(points)} runs are on the front: no other run beats them in every objective."
    return Answer({}, [lead] if points else str(front).splitlines(), str(front), {"front": points})


def _failure(found: Failure) -> Answer:
    names, rows = found._layout.inputs.names, found._rows()
    probability, beta = map(asdict, rows.values())
    document = {
        "probability": probability,
        "beta": beta,
        "importance": dict(zip(names, map(asdict, quantities(found.importance)), strict=True)),
        "design_points": [dict(zip(names, x, strict=True)) for x in found.design_points.tolist()],
        "notes": found.notes,
    }
    return Answer(rows, [found._question, *found.notes], str(found), {"failure": document})
