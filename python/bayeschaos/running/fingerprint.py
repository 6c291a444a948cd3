"""Digests of a simulator's parts, by which a study notices that it has changed."""

import dis
import enum
import hashlib
import numbers
import os
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from bayeschaos.running.anatomy import codes_in, is_own, is_own_file, members
from bayeschaos.running.imports import imported_files, names_imported

_SCRIPTS = {".py", ".sh", ".bash", ".csh", ".pl", ".rb", ".jl", ".m", ".r", ".awk", ".tcl", ".jar"}
_DEEPEST = 30


class Role(enum.Enum):
    CODE = enum.auto()
    DATA = enum.auto()
    """What changes while the study runs is a log or a counter, and is then not watched."""
    READING = enum.auto()
    """It has no effect on the runs themselves."""


@dataclass(frozen=True)
class Part:
    name: str
    content: str | bytes | Path
    role: Role = Role.CODE

    def digest(self) -> str | None:
        """None for a file that is absent or empty."""
        if not isinstance(self.content, Path):
            return _digest(self.content)
        with suppress(OSError):
            if self.content.is_file() and (status := self.content.stat()).st_size:
                return _file_digest(self.content, status.st_size, status.st_ctime_ns)
        return None

    def has_only_grown(self, old: str) -> bool:
        """Whether it is a file that starts with all that it held then, as a log does."""
        if not isinstance(self.content, Path) or self.role is not Role.DATA:
            return False
        size = int(old.partition(":")[0]) if ":" in old else 0
        return _file_digest(self.content, size, self.content.stat().st_ctime_ns) == old


def _digest(content: str | bytes) -> str:
    data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    return hashlib.sha256(data).hexdigest()[:20]


@lru_cache(maxsize=100_000)
def _file_digest(path: Path, size: int, _version: int) -> str:
    """Of its first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(min(size - file.tell(), 1 << 20)):
            digest.update(block)
    return f"{size}:{digest.hexdigest()[:20]}"


def changed(parts: Iterable[Part], old: Mapping[str, str | None]) -> list[Part]:
    return [p for p in parts if old.get(p.name) and p.digest() not in (None, old[p.name])]


def parts_of(simulator: Any) -> list[Part]:
    own = hasattr(type(simulator), "_simulator_parts")
    kind = type(simulator).__name__ if own else "function"
    parts = simulator._simulator_parts() if own else _Function(simulator).parts()
    return [Part("the kind of simulator", kind), *{part.name: part for part in parts}.values()]


def is_script(path: Path) -> bool:
    return path.suffix.lower() in _SCRIPTS or (os.access(path, os.X_OK) and _is_program(path))


def _is_program(path: Path) -> bool:
    """Some file systems mark every file as executable."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4).startswith((b"#!", b"\x7fELF", b"MZ", b"\xcf\xfa"))
    return False


def parts_of_file(name: str, path: Path, is_code: bool = False) -> Iterator[Part]:
    """With the modules beside it that a Python script imports."""
    yield Part(f"the file {name}", path, Role.CODE if is_code or is_script(path) else Role.DATA)
    if path.suffix == ".py":
        yield from _modules(path.parent, names_imported(path))


def _modules(root: Path, names: Iterable[str]) -> Iterator[Part]:
    return (Part(f"the module {name}", path) for name, path in imported_files(root, names).items())


class _Function:
    """A part for the function's code, and one for each variable that it can reach."""

    def __init__(self, function: Any) -> None:
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._files: list[Part] = []
        self._seen: dict[int, tuple[Any, str]] = {}
        self._used: set[str] = set()
        self._root = self._text(function, 0)

    def parts(self) -> Iterator[Part]:
        yield Part("the function", self._root, Role.DATA)
        # Each version compiles the same source in its own way.
        yield Part("Python's version", str(sys.version_info[:2]))
        yield from self._files
        # An object of settings may also hold some that the function has no use for, as the budget.
        any_may_count = self._used & {"vars", "getattr", "__dict__", "asdict", "astuple"}
        for name, texts in self._texts.items():
            if "()." not in name or name.rpartition(".")[2] in self._used or any_may_count:
                yield Part(f"`{name}` in the function", repr(texts), Role.DATA)

    def _text(self, value: Any, depth: int) -> str:
        if value is None or isinstance(value, numbers.Number | bytes | enum.Enum | range):
            return repr(value.item() if isinstance(value, np.generic) else value)
        if isinstance(value, str | PurePath):
            if Path(value).suffix in _SCRIPTS and os.path.isfile(value):  # noqa: PTH113
                self._files += parts_of_file(Path(value).name, Path(value).absolute())
            return repr(str(value))
        if id(value) not in self._seen and depth < _DEEPEST:
            self._seen[id(value)] = value, "itself"
            texts = []
            with suppress(Exception):  # a user's object may refuse a look in any way
                texts.append(self._own_text(value, depth))
                for name, item in members(value):
                    (self._texts[name] if name else texts).append(self._text(item, depth + 1))
            texts = sorted(texts) if isinstance(value, dict) else texts
            self._seen[id(value)] = value, _digest(repr(texts))
        return self._seen.get(id(value), (value, ""))[1]

    def _own_text(self, value: Any, depth: int) -> str:
        if isinstance(value, FunctionType) and is_own(value.__module__):
            self._watch_modules(value)
            return _code_text(value.__code__)
        if isinstance(value, np.ndarray):
            if value.dtype.kind == "O":
                return self._text(value.tolist(), depth + 1)
            return _digest(np.asarray(value).tobytes())
        if isinstance(value, set | frozenset):
            return repr(sorted(self._text(item, depth + 1) for item in value))
        if isinstance(value, ModuleType | type) or hasattr(type(value), "__get__"):
            return str(getattr(value, "__name__", ""))
        if hasattr(type(value), "to_numpy"):
            return self._text(value.to_numpy(), depth + 1)
        if is_own(type(value).__module__) or isinstance(value, Namespace | SimpleNamespace):
            return type(value).__name__
        # A library's object, such as an interpolator or a sparse matrix, is known by its arrays.
        kinds = (np.ndarray, str) if callable(value) else np.ndarray
        held = [getattr(value, "__name__", ""), *getattr(value, "__dict__", {}).values()]
        texts = [self._text(each, depth + 1) for each in held if isinstance(each, kinds)]
        return repr([type(value).__name__, *texts])

    def _watch_modules(self, function: FunctionType) -> None:
        """A run's process imports these afresh, so what is on the disk counts."""
        module = sys.modules.get(function.__module__)
        # A lambda, a closure or a script's own function is sent whole.
        sent = "<" in function.__qualname__ or function.__module__ == "__main__"
        if not sent and (file := getattr(module, "__file__", None)):
            self._files.append(Part(f"the module {function.__module__}", Path(file)))
        names: list[str] = []
        for code in codes_in(function.__code__):
            self._used.update(code.co_names)
            for each in dis.get_instructions(code):
                if each.opname == "IMPORT_NAME":
                    names.append(source := each.argval)
                elif each.opname == "IMPORT_FROM":
                    names.append(f"{source}.{each.argval}")
        for root in (Path(each).absolute() for each in reversed(sys.path if names else ())):
            if is_own_file(str(root / "module.py")):
                self._files += _modules(root, names)


def _code_text(code: CodeType) -> str:
    """Without lines, comments and the docstring, which change no result."""
    steps = []
    for each in dis.get_instructions(code):
        if isinstance(each.argval, CodeType):
            steps.append(_code_text(each.argval))
        elif isinstance(each.argval, frozenset):
            steps.append(repr(sorted(map(repr, each.argval))))
        elif each.opname not in ("NOP", "EXTENDED_ARG"):
            steps.append(f"{each.opname} {each.argval!r}")
    return "\n".join(steps)
