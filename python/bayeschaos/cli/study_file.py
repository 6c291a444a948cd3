"""Running the study that a TOML file describes."""

import importlib.util
import sys
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayeschaos import Command, Inputs, Study, read_inputs, study
from bayeschaos._files import read_text
from bayeschaos._names import listed
from bayeschaos.cli.goal_names import goal_of
from bayeschaos.goals import Goal
from bayeschaos.inputs_file import inputs_of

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


@dataclass(frozen=True)
class Finished:
    study: Study
    goal: Goal
    output: str | None
    too_wide: bool


def run_file(path: Path, goal_name: str | None, written: list[Path], **options: Any) -> Finished:
    """`goal_name` replaces the file's goal. `written` are the files that results will go to."""
    folder, text = path.parent, read_text(path)
    try:
        document = tomllib.loads(text)
        given = _section(document, "study", "budget")
        about = _section(document, "simulator", "outputs")
        inputs = _inputs(given.pop("inputs", None), document, folder)
        own_name, threshold = given.pop("goal", "surrogate"), given.pop("threshold", None)
        goal = goal_of(
            goal_name or own_name, None if goal_name else threshold, given.pop("average_over", ())
        )
        if goal_name and own_name != goal_name:
            given.pop("width", None)  # it is of another quantity
        store = folder / given.pop("store", f"{path.stem}.sqlite")
        if store.resolve() in {each.resolve() for each in written}:
            raise ValueError(f"{store} holds the runs; write the results to another file")
        simulator = _simulator(about, folder)
        options |= {"outputs": about["outputs"], "timeout": about.get("timeout"), "path": store}
        with _executor(given.pop("scheduler", None)) as executor:
            done = study(simulator, inputs, goal=goal, executor=executor, **options, **given)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Finished(done, goal, given.get("output"), "width" in given and not done.reached)
