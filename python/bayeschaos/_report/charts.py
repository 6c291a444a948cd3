"""Small charts as inline SVG, which print sharply and whose names stay text."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._report.markup import box, tag
from bayeschaos._report.numbers import apart, number
from bayeschaos._text import Quantity

_LETTER = 7  # the width of one in a tick's label


class Scale:
    """An axis that holds some values."""

    def __init__(self, *values: Any, margin: float = 0, names: Sequence[str] = ()) -> None:
        known = np.concatenate([np.ravel(each) for each in values]).astype(float)
        known = known[np.isfinite(known)] if np.isfinite(known).any() else np.zeros(1)
        self.low, self.high, self.logarithmic = float(known.min()), float(known.max()), False
        extra = margin * (self.high - self.low) if self.high > self.low else abs(self.low) / 10 or 1
        self.low, self.high, self._names = self.low - extra, self.high + extra, names

    @classmethod
    def over_decades(cls, values: Array, margin: float = 0) -> "Scale":
        """Logarithmic if the values span several, and most of them would be crowded together."""
        known = values[np.isfinite(values)]
        if not (len(known) and 0 < known.min() < np.median(known) / 8 < known.max() / 64):
            return cls(values, margin=margin)
        scale = cls(np.log10(known), margin=margin)
        scale.logarithmic = True
        return scale

    def shares(self, values: Any) -> Array:
        own = np.asarray(values, dtype=float)
        own = np.log10(np.maximum(own, 1e-300)) if self.logarithmic else own
        return np.asarray(np.clip((own - self.low) / (self.high - self.low), 0, 1))

    def ticks(self, count: int) -> dict[float, str]:
        if self._names:
            return {
                float(k): name[: 48 // len(self._names) + 1] for k, name in enumerate(self._names)
            }
        rough = (self.high - self.low) / count
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(m * power for m in (1, 2, 5, 10) if m * power >= rough)
        step = max(step, 1) if self.logarithmic else step
        places = [
            k * step for k in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]
        if self.logarithmic:
            return {10**place: number(10**place) for place in places}
        return {place: apart(place, step) for place in places}


class Chart:
    """Its marks take the style sheet's classes."""

    def __init__(
        self, x: Scale, y: Scale | None, labels: tuple[str, str], size: tuple[int, int] = (420, 260)
    ) -> None:
        """With no `y`, heights are from 0 to 1 and have no axis."""
        self.x, self.y, self._size, self._labels = x, y or Scale(0, 1), size, labels
        ticks = y.ticks(min(size[1] // 35, 6)) if y else {}
        self.left = 14 + _LETTER * max(map(len, ticks.values()), default=1)
        self.right, self.top, self.bottom = size[0] - 22, 10, size[1] - 22
        self._marks, self._keys = [""], [""]
        for value, text in ticks.items():
            height = float(self.down(value))
            self._path(f"M{self.left},{height:.1f}H{self.right}", "grid")
            self.text(self.left - 6, height + 4, text, "end")
        longest = max(map(len, x.ticks(6).values()), default=1)
        for value, text in x.ticks(max(min(size[0] // (_LETTER * longest + 30), 7), 2)).items():
            self._path(f"M{self.across(value):.1f},{self.bottom}v4", "axis")
            self.text(float(self.across(value)), self.bottom + 17, text)
        self._path(f"M{self.left},{self.bottom}H{self.right}", "axis")

    def across(self, x: Any) -> Array:
        return self.left + (self.right - self.left) * self.x.shares(x)

    def down(self, y: Any) -> Array:
        return self.bottom - (self.bottom - self.top) * self.y.shares(y)

    def text(
        self, across: float, down: float, text: str, anchor: str = "middle", style: str = ""
    ) -> None:
        self._marks.append(
            tag("text", text, style, x=f"{across:.1f}", y=f"{down:.1f}", text_anchor=anchor)
        )

    def _places(self, x: Any, y: Any) -> list[str]:
        pairs = zip(*np.broadcast_arrays(self.across(x), self.down(y)), strict=True)
        return [f"{a:.1f},{b:.1f}" for a, b in pairs if not math.isnan(a + b)]

    def _path(self, path: str, style: str, key: str = "") -> None:
        self._marks.append(box("path", [], d=path if len(path) > 2 else "", style_=style))
        if key:
            self._keys.append(box("span", [tag("i", "", style), tag("span", key)]))

    def line(self, x: Any, y: Any, style: str = "blue", key: str = "") -> None:
        self._path("M" + " ".join(self._places(x, y)), f"line {style}", key)

    def band(self, x: Any, low: Any, high: Any, style: str = "blue", key: str = "") -> None:
        around = self._places(x, low) + self._places(x, high)[::-1]
        self._path(f"M{' '.join(around)}Z", f"band {style}", key)

    def dots(self, x: Any, y: Any, style: str = "blue", key: str = "") -> None:
        self._path("".join(f"M{place}h0" for place in self._places(x, y)), f"dots {style}", key)

    def whiskers(self, x: Any, low: Any, high: Any, style: str = "grey") -> None:
        ends = zip(self._places(x, low), self._places(x, high), strict=False)
        self._path("".join(f"M{a} {b}" for a, b in ends), f"line thin {style}")

    def limit(self, x: float) -> None:
        self.line([x, x], [self.y.low, self.y.high], "dashed red")
        self.text(float(self.across(x)), self.top - 1, "limit", style="red")

    def figure(self, caption: str = "", **attributes: object) -> str:
        (width, height), (x_label, y_label) = self._size, self._labels
        drawing = box(
            "svg", self._marks, viewBox=f"0 0 {width} {height}", role="img", aria_label=caption
        )
        parts = [tag("div", y_label, "y-label") * bool(y_label), drawing]
        parts += [
            tag("div", x_label, "x-label") * bool(x_label),
            box("div", self._keys, style_="keys"),
        ]
        return box("figure", [*parts, tag("figcaption", caption) * bool(caption)], **attributes)


def bars(shares: Iterable[tuple[str, Quantity]], caption: str = "") -> str:
    """Shares from 0 to 1, with their intervals."""
    cells = []
    for name, share in shares:
        value, low, high = 100 * np.clip([share.value, share.low, share.high], 0, 1)
        marks = [
            box("b", [], style=f"width:{value:.1f}%"),
            box("u", [], style=f"left:{low:.1f}%;width:{high - low:.1f}%") * bool(high > low),
        ]
        words = f"{value:.0f}%" if value >= 0.5 else "<1%"
        cells += [tag("span", name), box("span", marks, style_="bar"), tag("span", words)]
    return box(
        "figure", [box("div", cells, style_="bars"), tag("figcaption", caption) * bool(caption)]
    )
