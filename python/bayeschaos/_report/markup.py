"""Pieces of a self-contained page. Every text that goes through here is escaped."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import Any

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def tag(name: str, text: str, style: str = "") -> str:
    return f'<{name} class="{style}">{escape(text)}</{name}>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(tag("th", text) for text in header)
    body = "".join(f"<tr>{''.join(tag('td', text) for text in row)}</tr>" for row in rows)
    return f'<div class="scroll"><table><tr>{head}</tr>{body}</table></div>'


def picture(
    draw: Callable[[Any], object], caption: str, size: tuple[float, float] = (5, 3.4)
) -> str:
    """`draw` is given the figure."""
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure

    image = io.BytesIO()
    # The browser sets the text, and has the scripts that Matplotlib's own font lacks.
    with (
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "text.usetex": False}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings(
            "ignore",
            "Glyph .* missing|Matplotlib currently does not support|constrained_layout not applied",
        )
        figure = Figure(size, layout="constrained")
        draw(figure)
        figure.savefig(image, format="svg", metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    return (
        f'<figure><img src="{source}" alt="{escape(caption)}">{tag("figcaption", caption)}</figure>'
    )


def side_by_side(pictures: Iterable[str]) -> str:
    return f'<div class="pictures">{"".join(pictures)}</div>'


def page(title: str, parts: Iterable[str]) -> str:
    style = files("bayeschaos._report").joinpath("report.css").read_text(encoding="utf-8")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{escape(title)}</title><style>{style}</style></head><body>",
            tag("h1", title),
            *parts,
            "</body></html>\n",
        ]
    )
