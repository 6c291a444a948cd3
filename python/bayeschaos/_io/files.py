"""Reading and writing users' files."""

import errno
import os
import shutil
from pathlib import Path

MAX_BYTES = 200_000_000


def read_bytes(path: Path) -> bytes:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path} has {size:,} bytes; the limit is {MAX_BYTES:,}")
    return path.read_bytes()


def read_text(path: Path) -> str:
    """By its byte-order mark, or else as UTF-8 or Windows-1252."""
    from bs4.dammit import UnicodeDammit  # slow to import

    data = read_bytes(path) or b"\n"
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    return with_line_feeds(text or "")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_file(path: Path, data: bytes) -> None:
    """In one step, so that a crash or a full disk leaves the old file whole."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a pipe or a device
        return
    target = path.resolve()
    draft = target.with_name(f".bayeschaos-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise OSError(errno.EACCES, os.strerror(errno.EACCES))
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
