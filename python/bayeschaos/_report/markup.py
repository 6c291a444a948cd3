"""Pieces of a self-contained page. Every text that goes through here is escaped."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def resource(name: str) -> str:
    return files("bayeschaos._report").joinpath(name).read_text(encoding="utf-8")


def box(name: str, parts: Iterable[str], **attributes: object) -> str:
    """An element around markup. `style_` is its class, and other underscores become hyphens."""
    keys = ("class" if key == "style_" else key.replace("_", "-") for key in attributes)
    pairs = zip(keys, attributes.values(), strict=True)
    written = "".join(f' {key}="{escape(str(value))}"' for key, value in pairs if value != "")
    return f"<{name}{written}>" + ("" if name == "input" else f"{''.join(parts)}</{name}>")


def tag(name: str, text: str, style: str = "", **attributes: object) -> str:
    """An element around text."""
    return box(name, [escape(text)], style_=style, **attributes)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = box("thead", [box("tr", (tag("th", text) for text in header))])
    body = (box("tr", (tag("td", text) for text in row)) for row in rows)
    return box("div", [box("table", [head, *body])], style_="scroll")


def folded(title: str, *parts: str) -> str:
    return box("details", [tag("summary", title), *parts])


def side_by_side(pictures: Iterable[str]) -> str:
    return box("div", pictures, style_="pictures")


def page(title: str, parts: Iterable[str], script: str) -> str:
    """The browser runs no script but this one, and fetches nothing."""
    script = f'"use strict";\n{script}\n{resource("page.js")}'
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"{_POLICY}; script-src 'sha256-{digest}'"
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<link rel="icon" href="data:,">',
            f"<title>{escape(title)}</title><style>{resource('report.css')}</style></head><body>",
            tag("h1", title),
            *parts,
            f"<script>{script}</script></body></html>\n",
        ]
    )
