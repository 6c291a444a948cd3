"""A simulator that is an external program."""

import glob
import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._arrays import Array, whole
from bayeschaos._io.files import read_bytes, with_line_feeds
from bayeschaos._names import listed
from bayeschaos.inputs import Inputs
from bayeschaos.running import templates as templating
from bayeschaos.running.fingerprint import Part, Role, is_script, parts_of_file
from bayeschaos.running.folder import STDOUT
from bayeschaos.running.picks import Pick, pick_of
from bayeschaos.running.solver_tables import SolverTables
from bayeschaos.running.supervisor import Job
from bayeschaos.running.values import Value

Paths = Sequence[str | PathLike[str]]
_DISK_BLOCK = 512  # bytes


class Command:
    """A program that is started once for each run, in a folder of that run's own, with no shell.

    arguments: the program and its arguments.
    templates: files to write into the folder, under their own names or as {name: path}. In them and
        in the arguments, {{load}} stands for the input `load`, {{load:10.3e}} for it in a format,
        {{here}} for `base`, and {{run}} for the run's number, which can seed a random simulator.
    files: files and folders to copy into the folder as they are. They may have wildcards.
    result: the file that the program writes its outputs to, as `name = value` or JSON; by default
        its standard output. The last value of each name counts. One output may be a bare number.
    outputs: how to find them in other files, as {"tip": {"file": "beam.dat", "column": 3}}. The
        keys are file, pattern, column, row, after and positions; see docs/solvers.md.
    accept_status: exit statuses besides 0 that are no failure.
    base: the folder that relative paths start from; by default the current one.
    """

    def __init__(
        self,
        arguments: Paths,
        *,
        templates: Paths | Mapping[str, str | PathLike[str]] = (),
        files: Paths = (),
        result: str | None = None,
        outputs: Mapping[str, Mapping[str, Any]] | None = None,
        accept_status: int | Sequence[int] = (),
        base: str | PathLike[str] = ".",
    ) -> None:
        if not isinstance(arguments, list | tuple) or not arguments:
            raise ValueError(
                'a command is a list of texts, as ["solver", "case.in"]; no shell is used'
            )
        self._base = Path(base).resolve()
        self._arguments = _texts(arguments, "a command")
        self._program = self._found(self._arguments[0].replace("{{here}}", str(self._base)))
        self._result = result or STDOUT
        self._picks = _picks(outputs or {}, self._result)
        self._accepted = {whole(each, "a status") for each in np.ravel(accept_status).tolist()}
        self._patterns = _texts(files, "files")
        self._copies = dict(pair for text in self._patterns for pair in self._matching(text))
        if isinstance(templates, Mapping):
            named = dict(zip(templates, _texts([*templates.values()], "templates"), strict=True))
        else:
            paths = _texts(templates, "templates")
            if len(named := {Path(path).name: path for path in paths}) < len(paths):
                raise ValueError("two templates have the same name; give them as {name: path}")
        for name in [*named, self._result, *(pick.file for pick in self._picks.values())]:
            check_inside(name)
        self._templates = {
            name: (read_bytes(self._base / path), (self._base / path).stat().st_mode)
            for name, path in named.items()
        }

    def _found(self, program: str) -> Path:
        found = shutil.which(self._base / program if Path(program).name != program else program)
        if found is None:
            raise ValueError(
                f"{program!r} is not a program that can be run; for a file here, write ./NAME"
            )
        return Path(found).absolute()

    def _matching(self, pattern: str) -> Iterator[tuple[str, Path]]:
        """Each file to copy and each folder to make, with its name in the run's folder."""
        # Path.glob takes no absolute pattern.
        names = glob.glob(pattern, root_dir=self._base)  # noqa: PTH207
        if not (names := [pattern] if (self._base / pattern).exists() else names):
            raise ValueError(f"there is no file {pattern!r} in {self._base}")
        for top in (Path(os.path.normpath(self._base / name)) for name in sorted(names)):
            walk = os.walk(top, followlinks=True)
            inside = (Path(at, name) for at, folders, files in walk for name in folders + files)
            for path in top, *sorted(inside):
                if path.is_file() or path.is_dir():
                    yield path.relative_to(top.parent).as_posix(), path

    def _texts(self) -> list[bytes]:
        """All that may hold placeholders."""
        return [*map(os.fsencode, self._arguments), *(t for t, _ in self._templates.values())]

    def _formats(self, inputs: Inputs) -> dict[str, set[str]]:
        """Those in which each name is written."""
        formats = defaultdict(set)
        for text in self._texts():
            for name, form in templating.placeholders(text, {*inputs, "here", "run"}):
                formats[name].add(form)
        return dict(formats)

    def _check(self, inputs: Inputs, outputs: Sequence[str], store: Path | None) -> None:
        formats = self._formats(inputs)
        if unknown := sorted(formats.keys() - {*inputs, "here", "run"}):
            raise ValueError(f"{{{{{unknown[0]}}}}} is not one of the inputs {listed(inputs)}")
        # An input that is never passed on would make every run the same.
        if unused := [name for name in inputs if name not in {*formats, *inputs._fixed}]:
            raise ValueError(
                f"no template or argument has {{{{{unused[0]}}}}}, so the program never sees it"
            )
        for name in formats.keys() & inputs.keys():
            templating.check_formats(name, inputs[name], formats[name])
        if stray := [name for name in self._picks if name not in outputs]:
            raise ValueError(f"{stray[0]!r} is not one of the outputs {listed(outputs)}")
        for pattern in self._patterns if store else ():
            whole_pattern = os.path.normpath(self._base / pattern)
            if store and any(path.match(whole_pattern) for path in (store, *store.parents)):
                raise ValueError(f"the files {pattern!r} would include the study's own runs")

    def _as_read(self, inputs: Inputs, points: Array) -> Array:
        """The points as the program would read them."""
        formats, read = self._formats(inputs), points.copy()
        for column, (name, law) in zip(read.T, inputs.items(), strict=True):
            if name in formats and name not in inputs._categories:
                column[:] = [templating.as_read(x, law, formats[name]) for x in column.tolist()]
        return read

    def _job(self, run: int, point: Mapping[str, float | str], outputs: Sequence[str]) -> Job:
        values: dict[str, float | str] = {"here": str(self._base), "run": run, **point}
        rest = [os.fsdecode(templating.filled(os.fsencode(a), values)) for a in self._arguments[1:]]
        return Job(
            [str(self._program), *rest],
            {
                name: (templating.filled(text, values), mode)
                for name, (text, mode) in self._templates.items()
            },
            sorted({self._pick(name).file for name in outputs}),
            self._copies,
        )

    def _pick(self, output: str) -> Pick:
        return self._picks.get(output) or Pick(self._result)

    def _read(self, folder: Path, outputs: Sequence[str]) -> Sequence[Value]:
        text_of = cache(lambda file: result_text(folder, file))
        tables_of = cache(lambda pick: SolverTables(pick.part_of(text_of(pick.file))))
        sharing = defaultdict(list)
        for name in outputs:
            sharing[self._pick(name)].append(name)
        values: dict[str, Value] = {}
        for pick, names in sharing.items():
            text_of(pick.file)
            try:
                tables = tables_of(Pick(pick.file, after=pick.after))
                values.update(zip(names, pick.read(tables, names), strict=True))
            except ValueError as error:
                subject = f"for {names[0]}, " if names[0] in self._picks else ""
                raise ValueError(f"{subject}{pick.file} {error}") from None
        return [values[name] for name in outputs]

    def _simulator_parts(self) -> Iterator[Part]:
        yield Part("the command", repr(self._arguments))
        yield Part("the list of files", repr(sorted({*self._templates, *self._copies})))
        reading = self._result, sorted(self._picks.items())
        yield Part("how the outputs are read", repr(reading), Role.READING)
        for name, (text, _) in self._templates.items():
            yield Part(f"the template {name}", text)
        for name, path in self._copies.items():
            yield Part(f"the file {name}", path)
        mentioned = self._mentioned()
        for name, path in mentioned.items():
            yield from parts_of_file(name, path)
        # A new python3 or sh is not a new simulator.
        scripts = map(
            is_script, [*mentioned.values(), *self._copies.values(), *map(Path, self._templates)]
        )
        if self._program.name != self._arguments[0] or not any(scripts):
            yield from parts_of_file(self._program.name, self._program, is_code=True)

    def _mentioned(self) -> dict[str, Path]:
        """The files outside the run's folder that the arguments and templates name."""
        words = [argument.rpartition("=")[2] for argument in self._arguments[1:]]
        for text in self._texts():
            words += map(os.fsdecode, re.findall(rb"""\{\{here\}\}"?/[^\s"';|&<>(),]+""", text))
        named = {word.replace('"', "").removeprefix("{{here}}/"): word for word in words}
        return {
            name: self._base / name
            for name, word in named.items()
            if "{{" not in name and (word.startswith("{{here}}") or Path(word).is_absolute())
        }


def result_text(folder: Path, name: str) -> str:
    if not (folder / name).is_file():
        raise ValueError(f"it wrote no {name}")
    data = read_bytes(folder / name)
    # A solver's log may hold any bytes, and only names and numbers matter here.
    text = with_line_feeds(data.decode(json.detect_encoding(data), errors="replace"))
    # A full disk cuts a file at the end of a block, and may have room again by now.
    if data and len(data) % _DISK_BLOCK == 0 and not text.endswith(("\n", "}")):
        raise ValueError(f"{name} ends within a line at {len(data)} bytes, as if the disk was full")
    return text


def check_inside(name: Any) -> None:
    if not isinstance(name, str) or Path(name).is_absolute() or ".." in Path(name).parts:
        raise ValueError(f"{name!r} must be the name of a file inside the run's folder")


def _texts(given: Any, what: str) -> list[str]:
    items = [given] if isinstance(given, str | PathLike) else list(given)
    if not all(isinstance(item, str | PathLike) for item in items):
        raise ValueError(f"{what} must be a list of texts, not {given!r}")
    return [os.fspath(item) for item in items]


def _picks(outputs: Any, file: str) -> dict[str, Pick]:
    if not isinstance(outputs, Mapping):
        raise ValueError("a command's outputs go by name, as {'tip': {'file': 'beam.dat'}}")
    picks = {}
    for name, given in outputs.items():
        try:
            picks[name] = pick_of(given, file)
        except ValueError as error:
            raise ValueError(f"output {name!r}: {error}") from None
    return picks
