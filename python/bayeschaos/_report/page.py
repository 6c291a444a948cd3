"""One page for a colleague: the answer at a glance, sliders to explore it, and the details."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bayeschaos._io.files import write_file
from bayeschaos._names import listed
from bayeschaos._report import details, overview, subjects
from bayeschaos._report.answers import Answer
from bayeschaos._report.entries import Entry, entries_of
from bayeschaos._report.findings import Findings
from bayeschaos._report.markup import box, page, table, tag
from bayeschaos._report.sliders import sliders
from bayeschaos.calibration import Calibration
from bayeschaos.limits import Failure
from bayeschaos.posterior import Posterior


def write_report(
    posterior: Posterior,
    path: Path,
    found: Findings,
    answers: Sequence[Answer] = (),
    calibration: Calibration | None = None,
    story: str = "",
) -> None:
    """The next runs are for the goal of the first answer. `story` says how a study ended."""
    limits = {limit: chance for answer in answers for limit, chance in answer.limits.items()}
    places = {limit: posterior._layout.position(limit.output) for limit in limits}
    entries = entries_of(posterior, found, {posterior.outputs[k] for k in places.values()})

    def limits_on(entry: Entry) -> overview.Chances:
        return {each: p for each, p in limits.items() if entry.places == [places[each]]}

    failures = [answer for answer in answers if isinstance(answer.subject, Failure)]
    leading = [
        *(part for each in answers if each not in failures for part in subjects.of_answer(each)),
        *(subjects.of_calibration(calibration) if calibration else ()),
    ]
    controls, script = sliders(posterior, entries)
    aim = answers[0] if answers else Answer()
    sections = {
        "try": ("Try other inputs", [controls]),
        **{
            f"output-{k}": (
                entry.label,
                details.section(
                    posterior, entry, overview.ends_of(limits_on(entry)), found.left_out
                ),
            )
            for k, entry in enumerate(entries)
        },
        **(
            {"crashes": ("Where it crashes", [subjects.of_crashes(posterior)])}
            if found.crashes
            else {}
        ),
        "next": ("What to run next", details.next_runs(posterior, aim.goal, aim.output)),
        "assumed": ("What was assumed", _assumptions(posterior)),
        "runs": ("The runs", [details.runs(posterior, found, entries, list(limits))]),
    }
    links = (tag("a", own[0], href=f"#{key}") for key, own in sections.items() if "-" not in key)
    opening = (
        f"From {max(each.runs for each in found.outputs)} runs of a simulator, whose inputs vary."
    )
    opening += (
        " A 95% interval should hold the true figure 19 times in 20, and more runs narrow it."
    )
    parts = [
        tag("p", f"{opening} {story}", "quiet"),
        *([tag("p", " ".join(found.crashes), "verdict wary")] if found.crashes else []),
        *leading,
        tag("h2", "The outputs as the inputs vary") * bool(leading),
        *(
            overview.card(
                entry, f"output-{k}", limits_on(entry), posterior._core.y[:, entry.places[0]]
            )
            for k, entry in enumerate(entries)
        ),
        box("nav", links),
        *(part for each in failures for part in subjects.of_answer(each)),
        *(
            box("section", [tag("h2", title), *own], id=key)
            for key, (title, own) in sections.items()
        ),
        tag("footer", "Made by bayeschaos, with Bayesian polynomial chaos."),
    ]
    title = f"Uncertainty of {listed((entry.name for entry in entries), 4)}"
    write_file(path, page(title, parts, script).encode())


def _assumptions(posterior: Posterior) -> Iterator[str]:
    inputs = posterior.inputs
    yield tag(
        "p", "All of the above takes the simulator as right, and the inputs to vary like this."
    )
    yield table(["input", "law"], [(inputs._label(name), repr(inputs[name])) for name in inputs])
    yield tag("p", f"They {'depend on' if inputs.dependent else 'are independent of'} each other.")
