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

from bayeschaos import Command, DakotaDriver, Inputs, Study, UMBridge, read_inputs, study
from bayeschaos._io.files import read_text
from bayeschaos._io.inputs_file import inputs_of
from bayeschaos._names import listed
from bayeschaos.cli.goal_names import goal_of, limits_in
from bayeschaos.goals import Goal
from bayeschaos.running.fingerprint import Part, parts_of_file

_NUMBER = (int, float)
_KEYS: dict[str, dict[str, type | tuple[type, ...]]] = {
    "study": {
        "budget": int,
        "goal": str,
        "threshold": _NUMBER,
        "average_over": (str, list),
        "output": str,
        "width": _NUMBER,
        "relative_width": _NUMBER,
        "initial": int,
        "workers": int,
        "scheduler": str,
        "noise": (*_NUMBER, str),
        "seed": int,
        "store": str,
        "inputs": str,
    },
    "simulator": {
        "outputs": (str, list, dict),
        "command": list,
        "templates": (str, list, dict),
        "files": (str, list),
        "result": str,
        "accept_status": (int, list),
        "function": str,
        "dakota": list,
        "parameters": str,
        "aprepro": bool,
        "umbridge": str,
        "model": str,
        "config": dict,
        "timeout": _NUMBER,
    },
}
_OF_PROGRAMS = "templates", "files", "result", "accept_status"
_OPTIONS = {
    "command": (*_OF_PROGRAMS, "outputs"),
    "dakota": (*_OF_PROGRAMS, "parameters", "aprepro"),
    "umbridge": ("model", "config"),
    "function": (),
}


def _section(document: dict[str, Any], name: str, needed: str) -> dict[str, Any]:
    section = document.pop(name, None)
    if not isinstance(section, dict) or needed not in section:
        raise ValueError(f"it needs a [{name}] table with the key {needed}")
    for key, value in section.items():
        if key not in _KEYS[name]:
            raise ValueError(f"[{name}] has no key {key!r}; it takes {listed(_KEYS[name], 20)}")
        kinds = _KEYS[name][key]
        if isinstance(value, bool) != (kinds is bool) or not isinstance(value, kinds):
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

    def _simulator_parts(self) -> Iterator[Part]:
        yield Part("the function's name", f"{self._path.name}:{self._name}")
        yield from parts_of_file(self._path.name, self._path)


def _simulator(section: dict[str, Any], folder: Path) -> Command | Callable[[Any], Any]:
    kinds = [kind for kind in _OPTIONS if kind in section]
    if len(kinds) != 1:
        raise ValueError("[simulator] needs one of a command, a function, dakota and umbridge")
    kind, options = kinds[0], dict(section)
    what, outputs, _ = (options.pop(key, None) for key in (kind, "outputs", "timeout"))
    if isinstance(outputs, dict):
        if kind != "command":
            raise ValueError("outputs are picked from files only for a command; list their names")
        options["outputs"] = outputs
    if stray := [key for key in options if key not in _OPTIONS[kind]]:
        raise ValueError(f"{stray[0]} in [simulator] does not go with {kind}")
    if kind == "function":
        return _Function(what, folder)
    if kind == "umbridge":
        return UMBridge(what, **options)
    return (Command if kind == "command" else DakotaDriver)(what, base=folder, **options)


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


def _store(path: Path, section: dict[str, Any]) -> Path:
    return path.parent / str(section.pop("store", f"{path.stem}.sqlite"))


def store_of(path: Path) -> Path:
    try:
        return _store(path, _section(tomllib.loads(read_text(path)), "study", "budget"))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def run_file(path: Path, goal_name: str | None, written: list[Path], **options: Any) -> Finished:
    """`goal_name` replaces the file's goal. `written` are the files that results will go to."""
    folder, text = path.parent, read_text(path)
    try:
        document = tomllib.loads(text)
        given = _section(document, "study", "budget")
        about = _section(document, "simulator", "outputs")
        limits = limits_in(document.pop("limits", {}))
        inputs = _inputs(given.pop("inputs", None), document, folder)
        own_name, threshold = given.pop("goal", None), given.pop("threshold", None)
        goal = goal_of(
            goal_name or own_name,
            None if goal_name else threshold,
            given.pop("average_over", ()),
            limits,
        )
        if goal_name and own_name != goal_name:
            given |= {"width": None, "relative_width": None}  # they are of another quantity
        store = _store(path, given)
        if store.resolve() in {each.resolve() for each in written}:
            raise ValueError(f"{store} holds the runs; write the results to another file")
        simulator = _simulator(about, folder)
        outputs = None if isinstance(about["outputs"], dict) else about["outputs"]
        options |= {"outputs": outputs, "timeout": about.get("timeout"), "path": store}
        with _executor(given.pop("scheduler", None)) as executor:
            done = study(simulator, inputs, goal=goal, executor=executor, **options, **given)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Finished(done, goal, given.get("output"))
