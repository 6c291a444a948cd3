"""A simulator that is an analysis driver of Dakota's: parameters file in, results file out."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bayeschaos.inputs import Inputs
from bayeschaos.running.command import Command, Paths, check_inside, result_text
from bayeschaos.running.fingerprint import Part, is_script
from bayeschaos.running.results import is_number, to_number
from bayeschaos.running.supervisor import Job

_REAL = ".15e"


class DakotaDriver(Command):
    """A program that is called as Dakota calls it: `arguments parameters result`.

    The variables are in the order of the inputs, and the responses in that of the outputs.

    aprepro: whether it expects that format of the parameters file.
    The other options are those of a Command; `files` stands for Dakota's copy_files and link_files.
    """

    def __init__(
        self,
        arguments: Paths,
        *,
        parameters: str = "params.in",
        result: str = "results.out",
        aprepro: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(arguments, result=result, **options)
        check_inside(parameters)
        if self._picks:
            raise ValueError("a Dakota driver's outputs are those of its results file")
        self._parameters, self._aprepro = parameters, bool(aprepro)
        # As in "python3 driver.py", which Dakota would run beside that script.
        for place, name in list(enumerate(self._arguments))[1:]:
            path = self._base / name
            local = Path(name).is_absolute() or Path(name).name in self._copies | self._templates
            if not local and is_script(path) and path.is_file():
                self._arguments[place] = f"{{{{here}}}}/{name}"

    def _found(self, program: str) -> Path:
        here = self._base / program
        return super()._found(str(here) if here.is_file() else program)

    def _formats(self, inputs: Inputs) -> dict[str, set[str]]:
        formats = super()._formats(inputs)
        return formats | {
            name: {"" if name in inputs._categories else _REAL, *formats.get(name, ())}
            for name in inputs
        }

    def _check(self, inputs: Inputs, outputs: Sequence[str], store: Path | None) -> None:
        if spaced := [name for name in [*inputs, *outputs] if re.search(r"\s", name)]:
            raise ValueError(f"Dakota's files cannot hold the name {spaced[0]!r}, with its blank")
        super()._check(inputs, outputs, store)

    def _job(self, run: int, point: Mapping[str, float | str], outputs: Sequence[str]) -> Job:
        job, files = super()._job(run, point, outputs), [self._parameters, self._result]
        arguments = [
            text.replace("{PARAMETERS}", files[0]).replace("{RESULTS}", files[1])
            for text in job.arguments
        ]
        text = parameters_text(run, point, outputs, self._aprepro)
        return replace(
            job,
            arguments=arguments + files,
            writes=job.writes | {self._parameters: (text.encode(), 0o644)},
            variables={
                "DAKOTA_PARAMETERS_FILE": self._parameters,
                "DAKOTA_RESULTS_FILE": self._result,
                "PATH": os.pathsep.join([".", str(self._base), *os.get_exec_path()]),
            },
        )

    def _read(self, folder: Path, outputs: Sequence[str]) -> list[float]:
        text = result_text(folder, self._result)
        try:
            return read_responses(text, outputs)
        except ValueError as error:
            raise ValueError(f"{self._result} {error}") from None

    def _simulator_parts(self) -> Iterator[Part]:
        yield from super()._simulator_parts()
        yield Part("the parameters file's name or format", repr((self._parameters, self._aprepro)))


def _text(value: float | str, aprepro: bool) -> str:
    if isinstance(value, str):
        return f'"{value}"' if aprepro else value
    return format(value, "d" if isinstance(value, int) else _REAL)


def parameters_text(
    run: int, point: Mapping[str, float | str], outputs: Sequence[str], aprepro: bool
) -> str:
    """An int or a text in `point` is a discrete variable. Only values are asked for."""
    reals = [name for name, value in point.items() if not isinstance(value, int | str)]
    entries: list[tuple[str, float | str]] = [
        ("DAKOTA_VARS" if aprepro else "variables", len(point)),
        *point.items(),
        ("DAKOTA_FNS" if aprepro else "functions", len(outputs)),
        *((f"ASV_{k}:{name}", 1) for k, name in enumerate(outputs, 1)),
        ("DAKOTA_DER_VARS" if aprepro else "derivative_variables", len(reals)),
        *((f"DVV_{k}:{name}", [*point].index(name) + 1) for k, name in enumerate(reals, 1)),
        ("DAKOTA_AN_COMPS" if aprepro else "analysis_components", 0),
        ("DAKOTA_EVAL_ID" if aprepro else "eval_id", run),
        ("DAKOTA_METADATA" if aprepro else "metadata", 0),
    ]
    layout = " " * 20 + ("{{ {0:<15} = {1:>22} }}\n" if aprepro else " {1:>22} {0}\n")
    return "".join(layout.format(label, _text(value, aprepro)) for label, value in entries)


def read_responses(text: str, outputs: Sequence[str]) -> list[float]:
    """Values, each perhaps with a label. What follows in brackets is derivatives."""
    if text.lstrip().lower().startswith("fail"):
        raise ValueError(f"reports a failure: {text.strip()[:80]!r}")
    values: list[float] = []
    labels: dict[int, str] = {}
    for word in re.split(r"(?<!\S)\[", text)[0].split():
        if is_number(word):
            values.append(to_number(word))
        elif not values or len(values) in labels or re.match(r"[-+.]?\d", word):
            raise ValueError(f"has {word[:40]!r} where a number such as 1.5e3 belongs")
        else:
            labels[len(values)] = word
    if len(values) != len(outputs):
        raise ValueError(f"has {len(values)} values, for {len(outputs)} outputs")
    named = {label: values[count - 1] for count, label in labels.items()}
    if named.keys() == set(outputs):
        return [named[name] for name in outputs]
    if moved := [n for k, n in labels.items() if n in outputs and outputs[k - 1] != n]:
        raise ValueError(
            f"has {moved[0]} in another place than the outputs; list them in its order"
        )
    return values
