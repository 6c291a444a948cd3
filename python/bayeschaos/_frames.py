"""Results as data frames, and so as tables in a notebook."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Frame: TypeAlias = "pd.DataFrame"


def html_table(frame: Frame, rows: int | None = 60) -> str:
    # The classes stop a notebook from reading names with dollars as mathematics.
    classes = "tex2jax_ignore mathjax_ignore"
    return frame.to_html(max_rows=rows, border=0, classes=classes, float_format="{:.6g}".format)


def bullets(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ul>"


def joined(frames: Mapping[str, Frame], axis: int, name: str | None = None) -> Frame:
    import pandas as pd  # slow to import

    return pd.concat(frames, axis="columns" if axis else "index", names=[name])


class Tabular:
    __slots__ = ()

    def to_frame(self) -> Frame:
        """The result as a pandas data frame."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return html_table(self.to_frame())
