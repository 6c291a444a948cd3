"""`bayeschaos run`: a whole study, from a TOML file."""

import argparse
import importlib.util
import sys
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bayeschaos import Command, Inputs, Study, read_inputs, study
from bayeschaos._files import read_text
from bayeschaos._names import listed
from bayeschaos.cli.goal_names import goal_of
from bayeschaos.cli.outfiles import refuse_existing, write_table
from bayeschaos.cli.report_json import to_json
from bayeschaos.findings import findings, quantities
from bayeschaos.goals import Exceedance, Goal, Minimum
from bayeschaos.inputs_file import inputs_of
from bayeschaos.optimum import optimum_of
from bayeschaos.summary import estimates_table, render

_NUMBER = (int, float)
_KEYS: dict[str, dict[str, type | tuple[type, ...]]] = {
    "study": {
        "budget": int,
        "goal": str,
        "threshold": _NUMBER,
        "average_over": (str, list),
        "output": str,
        "width": _NUMBER,
        "initial": int,
        "workers": int,
        "scheduler": str,
        "noise": (*_NUMBER, str),
        "seed": int,
        "store": str,
        "inputs": str,
    },
    "simulator": {
        "outputs": (str, list),
        "command": list,
        "templates": (str, list, dict),
        "result": str,
        "function": str,
        "timeout": _NUMBER,
    },
}


def add_to(commands: Any) -> None:
    about = "Run a simulator where it teaches most. The same command resumes."
    parser = commands.add_parser("run", help=about, description=about)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("study", type=Path, metavar="STUDY", help="a TOML file")
    add("--threads", type=int, help="for fitting; default: every core")
    add("--retry", action="store_true", help="do the failed runs again, as after an outage")
    add("--json", action="store_true", help="print JSON instead of the summary")
    add("--table", type=Path, metavar="FILE", help="also write the runs as CSV or xlsx")
    add("--save", type=Path, metavar="FILE", help="also save the model")
    add("--force", action="store_true", help="replace those files if they exist")


def _section(document: dict[str, Any], name: str, needed: str) -> dict[str, Any]:
    section = document.pop(name, None)
    if not isinstance(section, dict) or needed not in section:
        raise ValueError(f"it needs a [{name}] table with the key {needed}")
    for key, value in section.items():
        if key not in _KEYS[name]:
            raise ValueError(f"[{name}] has no key {key!r}; it takes {listed(_KEYS[name], 20)}")
        if isinstance(value, bool) or not isinstance(value, _KEYS[name][key]):
            raise ValueError(f"{key} in [{name}] cannot be {value!r}")
    return section


class _Function:
    """One in a file. It is loaded where it is called, which may be another machine."""

    def __init__(self, text: str, folder: Path) -> None:
        file, _, self._name = text.rpartition(":")
        self._path = (folder / file).resolve()
        if not self._path.is_file() or self._path.suffix != ".py":
            raise ValueError(
                f'a function is given as "FILE.py:NAME", and there is no file {file!r}'
            )

    def __call__(self, x: Any) -> Any:
        return self._loaded()(x)

    def _loaded(self) -> Any:
        spec = importlib.util.spec_from_file_location(self._path.stem, self._path)
        if spec is None or spec.loader is None:
            raise ImportError(self._path)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        sys.path.insert(0, str(self._path.parent))
        spec.loader.exec_module(module)
        return getattr(module, self._name)


def _simulator(section: dict[str, Any], folder: Path) -> Command | Callable[[Any], Any]:
    if ("command" in section) == ("function" in section):
        raise ValueError("[simulator] needs either a command or a function")
    extras = {key: section[key] for key in ("templates", "result") if key in section}
    if "command" in section:
        return Command(section["command"], base=folder, **extras)
    if extras:
        raise ValueError("templates and result are for a command")
    return _Function(section["function"], folder)


def _inputs(file: str | None, document: dict[str, Any], folder: Path) -> Inputs:
    if file is None:
        return inputs_of(document, folder)
    if document:
        raise ValueError(f"the inputs are in {file}, so {next(iter(document))!r} has no meaning")
    return read_inputs(folder / file)


@contextmanager
def _executor(scheduler: str | None) -> Iterator[Executor | None]:
    if scheduler is None:
        yield None
        return
    if importlib.util.find_spec("distributed") is None:
        raise ValueError("a scheduler needs Dask: install bayeschaos[dask]")
    with importlib.import_module("distributed").Client(scheduler) as client:
        yield client.get_executor(pure=False)


def run(options: argparse.Namespace) -> None:
    refuse_existing([options.table, options.save], options.force)
    folder, text = options.study.parent, read_text(options.study)
    try:
        document = tomllib.loads(text)
        given = _section(document, "study", "budget")
        about = _section(document, "simulator", "outputs")
        inputs = _inputs(given.pop("inputs", None), document, folder)
        goal = goal_of(
            given.pop("goal", "surrogate"),
            given.pop("threshold", None),
            given.pop("average_over", ()),
        )
        path = folder / given.pop("store", f"{options.study.stem}.sqlite")
        simulator = _simulator(about, folder)
        with _executor(given.pop("scheduler", None)) as executor:
            done = study(
                simulator,
                inputs,
                goal=goal,
                outputs=about["outputs"],
                path=path,
                executor=executor,
                timeout=about.get("timeout"),
                threads=options.threads,
                retry=options.retry,
                **given,
            )
    except ValueError as error:
        raise ValueError(f"{options.study}: {error}") from None
    for failed in (each for each in done.runs if each.failure):
        print(f"bayeschaos: run {failed.id} failed: {failed.failure!r}", file=sys.stderr)
    if "width" in given and not done.reached:
        print(
            "bayeschaos: the budget is spent, and the interval is still wider than asked",
            file=sys.stderr,
        )
    _report(done, goal, given.get("output"), options)


def _report(done: Study, goal: Goal, output: str | None, options: argparse.Namespace) -> None:
    posterior = done.posterior
    if options.save:
        posterior.save(options.save)
    if options.table:
        import pandas as pd  # slow to import

        rows = [[each.id, *each.x, *each.y] for each in done.runs]
        write_table(
            pd.DataFrame(rows, columns=["run", *posterior.inputs, *posterior.outputs]),
            options.table,
        )
    found = findings(posterior, [each.id for each in done.runs])
    answer: dict[str, Any] = {}
    text = render(found)
    if isinstance(goal, Minimum):
        best = optimum_of(posterior, goal, output)
        answer = {
            "optimum": {
                "x": dict(zip(posterior.inputs, best.x.tolist(), strict=True)),
                "value": best.value,
                "extreme": asdict(quantities(best.extreme)[0]),
            }
        }
        text += f"\n\n{best}"
    elif isinstance(goal, Exceedance):
        chance = quantities(posterior.probability(above=goal.threshold))[
            posterior._layout.position(output)
        ]
        answer = {"exceedance": asdict(chance)}
        text += "\n\n" + "\n".join(
            estimates_table({f"probability above {goal.threshold:g}": chance})
        )
    print(to_json(found, answer) if options.json else text)
