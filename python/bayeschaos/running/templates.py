"""Placeholders such as {{load}} and {{alpha:10.3e}}, and what a solver reads from them."""

import os
import re
from collections.abc import Collection, Container, Mapping

import numpy as np

from bayeschaos.laws import Law

_PLACEHOLDER = re.compile(rb"\{\{\s*([^{}\n]+?)\s*\}\}")
_FORMAT = re.compile(r"[<>]?[-+ ]?#?(?P<width>\d{0,3})(d|(\.\d\d?)?[eEfFgG])|(?P<only>[1-9]\d?)?")
_DEFAULT_WIDTH = 20  # CalculiX, among others, reads no more of a number


def placeholders(text: bytes, names: Container[str]) -> set[tuple[str, str]]:
    """The name and the format of each."""
    return {_split(found, names) for found in _PLACEHOLDER.findall(text)}


def filled(text: bytes, values: Mapping[str, float | str]) -> bytes:
    def replacement(found: re.Match[bytes]) -> bytes:
        name, form = _split(found[1], values)
        value = values[name]
        return os.fsencode(value if isinstance(value, str) else _formatted(value, form))

    return _PLACEHOLDER.sub(replacement, text)


def _split(inside: bytes, names: Container[str]) -> tuple[str, str]:
    text = os.fsdecode(inside)
    name, _, form = text.rpartition(":")
    if text in names or name.strip() not in names:
        return text, ""
    if not _FORMAT.fullmatch(form):
        raise ValueError(
            f"{{{{{text}}}}} has no valid format; write one such as 10.3e, 8.4f, 5d or 10"
        )
    return name.strip(), form


def _formatted(value: float, form: str) -> str:
    """Raises ValueError if it overflows its field, which would shift the rest of the line."""
    parts = _FORMAT.fullmatch(form)
    assert parts is not None
    if parts["width"] is None:
        width = int(parts["only"] or _DEFAULT_WIDTH)
        text = _shortened(value, width).rjust(width if form else 0)
    else:
        text = format(round(value) if form.endswith("d") else value, form)
        width = int(parts["width"] or len(text))
    if len(text) > width:
        raise ValueError(f"{text} is wider than its field of {width} characters")
    return text


def _shortened(value: float, width: int) -> str:
    """With all the digits that fit. A whole number has no point, since it may be read as one."""
    for digits in range(17, 0, -1):
        plain = repr(float(f"{value:.{digits}g}")).removesuffix(".0")
        for text in plain, np.format_float_scientific(float(plain), trim="-"):
            if len(text) <= width:
                return text
    return text


def _rounded(value: float, forms: Collection[str]) -> float:
    """To a number that every one of the formats writes exactly."""
    for _ in range(3):
        for form in sorted(forms):
            value = float(_formatted(value, form))
    return value


def as_read(value: float, law: Law, forms: Collection[str]) -> float:
    """The value as these formats write it, moved in if that would overflow or leave the law."""
    low, median, high = law.quantile([0, 0.5, 1]).tolist()
    for share in (0, *(2.0**power for power in range(-50, 1))):
        try:
            read = _rounded(value + share * (median - value), forms)
        except ValueError:
            continue
        if low <= read <= high or (law._core.atoms and law._core.admits(read)):
            return read
    raise ValueError(f"no value of {law!r} can be written")


def check_formats(name: str, law: Law, forms: Collection[str]) -> None:
    if law._core.categories:
        if any(forms):
            raise ValueError(f"{name} is a category's name, so write {{{{{name}}}}} with no format")
        return
    values = np.unique(law.quantile(np.linspace(0.001, 0.999, 61))).tolist()
    for form in sorted(forms):
        try:
            written = {_rounded(value, [form]) for value in values}
        except ValueError as error:
            raise ValueError(f"{{{{{name}:{form}}}}} does not suit {law!r}: {error}") from None
        # A short list of values must stay apart, and in place.
        few = len(values) < 20
        if len(written) < (len(values) if few else 3) or (
            few and not all(map(law._core.admits, written))
        ):
            raise ValueError(f"{{{{{name}:{form}}}}} has too few digits for {law!r}")
