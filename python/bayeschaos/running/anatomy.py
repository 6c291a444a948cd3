"""What a Python simulator is made of: its code, and the values that the code refers to."""

import dis
import functools
import os
import sys
import sysconfig
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

_STANDARD = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib"))


def is_own_file(file: str | None) -> bool:
    """Whether it is the user's, and not an installed library's or this package's."""
    if file is None or file.startswith((*_STANDARD, str(Path(__file__).parents[1]) + os.sep)):
        return False
    return "site-packages" not in file and "dist-packages" not in file


def is_own(module_name: str | None) -> bool:
    module = sys.modules.get(module_name or "")
    if module is None or module_name == "__main__":  # as in a notebook
        return True
    return is_own_file(getattr(module, "__file__", None))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def members(value: Any) -> Iterator[tuple[str | None, Any]]:
    """What it holds: variables with their names, and the rest without. Libraries stay closed."""
    if isinstance(value, FunctionType) and is_own(value.__module__):
        yield from _variables(value)
    elif isinstance(value, functools.partial):
        yield from [(None, value.func), (None, value.args), *value.keywords.items()]
    elif isinstance(value, MethodType):
        yield from [(None, value.__func__), (None, value.__self__)]
    elif isinstance(value, property | classmethod | staticmethod | functools.cached_property):
        yield from ((None, getattr(value, name, None)) for name in ("fget", "__func__", "func"))
    elif isinstance(value, list | tuple):
        yield from ((None, item) for item in value)
    elif isinstance(value, dict):
        yield from ((None, item) for item in list(value.items()))
    elif isinstance(value, type):
        for owner in (kind for kind in value.__mro__ if is_own(kind.__module__)):
            for name, item in list(vars(owner).items()):
                if isinstance(item, FunctionType) or not name.startswith(("__", "_abc_")):
                    yield f"{owner.__name__}.{name}", item
    elif is_own(type(value).__module__) or isinstance(value, SimpleNamespace | Namespace):
        yield None, type(value)
        for name, item in _attributes(value).items():
            yield f"{type(value).__name__}().{name}", item
    elif callable(value):  # a library's wrapper, as from a decorator, may hold the user's function
        inner = [getattr(value, name, None) for name in ("__wrapped__", "pyfunc")]
        yield from ((None, item) for item in inner if isinstance(item, FunctionType))


def _attributes(value: Any) -> Mapping[str, Any]:
    slots = {name: getattr(value, name, None) for name in getattr(type(value), "__slots__", ())}
    return slots | dict(getattr(value, "__dict__", {}))


def _variables(function: FunctionType) -> Iterator[tuple[str | None, Any]]:
    code = function.__code__
    instructions = [each for inner in codes_in(code) for each in dis.get_instructions(inner)]
    names = [each.argval for each in instructions if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            found[name] = cell.cell_contents
    arguments = reversed(code.co_varnames[: code.co_argcount])
    found.update(zip(arguments, reversed(function.__defaults__ or ()), strict=False))
    found.update(function.__kwdefaults__ or {})
    yield from found.items()
    used = sorted({name for inner in codes_in(code) for name in inner.co_names})
    modules, seen = list(found.values()), set()
    for module in modules:  # which grows by the submodules that are used
        if isinstance(module, ModuleType) and is_own(module.__name__) and module not in seen:
            seen.add(module)
            for name in (each for each in used if each in vars(module)):
                modules.append(vars(module)[name])
                yield f"{module.__name__}.{name}", modules[-1]


def everything_in(*roots: Any) -> Iterator[Any]:
    seen: dict[int, Any] = {}  # which keeps each alive, so that no id is used again
    waiting = list(reversed(roots))
    while waiting:
        value = waiting.pop()
        if id(value) not in seen and not isinstance(value, int | float | str):
            seen[id(value)] = value
            yield value
            waiting.extend(item for _, item in members(value))
