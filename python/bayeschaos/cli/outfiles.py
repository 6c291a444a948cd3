"""Writing results without harming what is there."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bayeschaos._io.files import write_file


def refuse_existing(
    paths: Iterable[Path | None], force: bool, read: Iterable[Path | None] = ()
) -> None:
    """Before any work: the file in the way may hold runs that took days."""
    taken = {path.resolve() for path in read if path}
    for path in filter(None, paths):
        if path.resolve() in taken:
            raise ValueError(
                f"{path} is also read or written by this command; write to another file"
            )
        taken.add(path.resolve())
        if path.exists() and not force:
            raise ValueError(f"{path} exists; give another name, or --force to replace it")
        if not path.parent.is_dir():
            raise ValueError(f"{path} cannot be written: there is no folder {path.parent}")


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a text that starts like a formula. The reader drops the quote."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in "=+-@" else cell


def write_table(frame: Any, path: Path | None) -> None:
    """CSV, or a workbook by its suffix; to standard output if there is no path."""
    frame = frame.rename(columns=_as_text)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = frame[name].map(_as_text)

    if path is None:
        print(frame.to_csv(index=False, lineterminator="\n"), end="")
    elif path.suffix.lower() == ".xlsx":
        frame.to_excel(book := io.BytesIO(), index=False, engine="openpyxl")
        write_file(path, book.getvalue())
    else:
        write_file(path, frame.to_csv(index=False).encode())
