"""The files that a Python script imports from its own folder, found without running it."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


def imported_files(root: Path, names: Iterable[str]) -> dict[str, Path]:
    """By module: those of these dotted names that are under `root`, and all that they import."""
    found: dict[str, Path] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name and name not in found:
            waiting.append(name.rpartition(".")[0])
            place = root.joinpath(*name.split("."))
            for path in place / "__init__.py", place.with_suffix(".py"):
                if name not in found and path.is_file():
                    found[name] = path
                    waiting += names_imported(path, path.relative_to(root).parts[:-1])
    return dict(sorted(found.items()))


def names_imported(path: Path, package: tuple[str, ...] = ()) -> Iterator[str]:
    """With what each `from` takes, which may be a module too."""
    with suppress(OSError, SyntaxError, ValueError):  # the run will say why
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                start = package[: len(package) + 1 - node.level] if node.level else ()
                for alias in node.names:
                    yield ".".join(filter(None, [*start, node.module, alias.name]))
