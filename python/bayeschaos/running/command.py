"""A simulator that is an external program."""

import os
import re
import shutil
from collections.abc import Container, Mapping, Sequence
from os import PathLike
from pathlib import Path

from bayeschaos._files import check_size
from bayeschaos._names import listed
from bayeschaos.running.results import read_results
from bayeschaos.running.supervisor import STDOUT

_PLACEHOLDER = re.compile(rb"\{\{\s*([^{}\n]+?)\s*\}\}")


class Command:
    """A program that is started once for each run, in a folder of that run's own, with no shell.

    arguments: the program and its arguments.
    templates: files to write into the folder, under their own names or as {name: path}. In them and
        in the arguments, {{load}} stands for the input `load`, {{here}} for `base`, and {{run}}
        for the run's number, which can seed a random simulator.
    result: the file that the program writes its outputs to, as `name = value` or JSON; by default
        its standard output. The last value of each name counts. One output may be a bare number.
    base: the folder that relative paths start from; by default the current one.
    """

    def __init__(
        self,
        arguments: Sequence[str | PathLike[str]],
        *,
        templates: Sequence[str | PathLike[str]] | Mapping[str, str | PathLike[str]] = (),
        result: str | None = None,
        base: str | PathLike[str] = ".",
    ) -> None:
        texts = isinstance(arguments, list | tuple) and all(
            isinstance(a, str | PathLike) for a in arguments
        )
        if not texts or not arguments:
            raise ValueError(
                'a command is a list of texts, as ["solver", "case.in"]; no shell is used'
            )
        self._base = Path(base).resolve()
        self._arguments = [os.fspath(argument) for argument in arguments]
        program = self._arguments[0].replace("{{here}}", str(self._base))
        found = shutil.which(self._base / program if os.sep in program else program)
        if found is None:
            raise ValueError(
                f"{program!r} is not a program that can be run; for a file here, write ./NAME"
            )
        self._arguments[0] = str(Path(found).absolute())
        paths = [templates] if isinstance(templates, str | PathLike) else templates
        named = paths if isinstance(paths, Mapping) else {Path(path).name: path for path in paths}
        if len(named) < len(paths):
            raise ValueError("two templates have the same name; give them as {name: path}")
        for name in [*named, *filter(None, [result])]:
            if not isinstance(name, str) or Path(name).is_absolute() or ".." in Path(name).parts:
                raise ValueError(f"{name!r} must be the name of a file inside the run's folder")
        self._result = result or STDOUT
        self._templates = {}
        for name, path in named.items():
            check_size(self._base / path)
            self._templates[name] = (
                (self._base / path).read_bytes(),
                (self._base / path).stat().st_mode,
            )

    def _check(self, names: Sequence[str], fixed: Container[str]) -> None:
        """An input that is never passed on would make every run the same."""
        texts = [os.fsencode(a) for a in self._arguments] + [t for t, _ in self._templates.values()]
        used = {os.fsdecode(name) for text in texts for name in _PLACEHOLDER.findall(text)}
        if unknown := sorted(used - {*names, "here", "run"}):
            raise ValueError(f"{{{{{unknown[0]}}}}} is not one of the inputs {listed(names)}")
        if unused := [name for name in names if name not in used and name not in fixed]:
            raise ValueError(
                f"no template or argument has {{{{{unused[0]}}}}}, so the program never sees it"
            )

    def _prepare(self, folder: Path, run: int, point: Mapping[str, float]) -> list[str]:
        """Writes the templates, and returns the arguments."""
        # A whole number has no decimal point, which a program that reads an integer would refuse.
        texts = {"here": str(self._base), "run": str(run)} | {
            k: repr(v).removesuffix(".0") for k, v in point.items()
        }

        def filled(text: bytes) -> bytes:
            return _PLACEHOLDER.sub(lambda found: os.fsencode(texts[os.fsdecode(found[1])]), text)

        (folder / self._result).unlink(missing_ok=True)
        for name, (text, mode) in self._templates.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(filled(text))
            (folder / name).chmod(mode | 0o200)
        return [os.fsdecode(filled(os.fsencode(argument))) for argument in self._arguments]

    def _read(self, folder: Path, outputs: Sequence[str]) -> list[float]:
        if not (folder / self._result).is_file():
            raise ValueError(f"it wrote no {self._result}")
        check_size(folder / self._result)
        # A solver's log may hold any bytes, and only names and numbers matter here.
        text = (folder / self._result).read_text(encoding="utf-8-sig", errors="replace")
        try:
            return read_results(text, outputs)
        except ValueError as error:
            raise ValueError(f"{self._result} {error}") from None
