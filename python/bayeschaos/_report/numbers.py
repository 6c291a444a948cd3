"""Numbers as a page shows them."""

import math
import re
from decimal import Decimal

import numpy as np

from bayeschaos._report.summary import percent
from bayeschaos._text import Quantity, figures
from bayeschaos.laws import Law

_NUMBER = re.compile(r"-?(\d[\d.]*(e[+-]\d+)?|inf|nan)")
_RAISED = str.maketrans(
    "-0123456789", "\u207b\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079"
)


def _readable(found: re.Match[str]) -> str:
    value = Decimal(found[0])
    if not value.is_finite():
        return "undefined" if value.is_nan() else found[0].replace("inf", "\u221e")
    if not value or -5 < value.adjusted() < 9:
        text = format(value, ",f" if value.adjusted() > 3 else "f")
    else:
        digits, power = format(value, "e").split("e")
        text = f"{digits}\u00d710{str(int(power)).translate(_RAISED)}"
    return text.replace("-", "\u2212")


def number(value: float, digits: int = 3) -> str:
    return _NUMBER.sub(_readable, f"{value + 0.0:.{digits}g}")


def apart(value: float, step: float) -> str:
    """To as many digits as show a change of `step`."""
    if not (value and step > 0 and math.isfinite(value + step)):
        return number(value, 6)
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(step)) + 1
    return number(value, min(max(digits, 1), 15)) if abs(value) > 0.01 * step else "0"


def estimate(quantity: Quantity, spread: float = math.inf) -> tuple[str, str]:
    """The value and its 95% interval, to about five digits of the value or of a spread."""
    step = 1e-5 * min(abs(quantity.value), spread)
    if 0 < quantity.high - quantity.low < step:
        return (value := apart(quantity.value, step)), f"{value}, to these digits"
    if math.isnan(quantity.low):
        return number(quantity.value), ""
    value, interval = (_NUMBER.sub(_readable, text) for text in figures(quantity))
    return value, interval


def share(part: float) -> str:
    return "under 0.1%" if part < 0.001 else percent(part)


def chances(found: Quantity) -> str:
    """A sentence on the interval of a probability, unless its ends look alike."""
    low, high = chance(found.low), chance(found.high)
    return f"It could be from {low} to {high}." * (low != high)


def chance(probability: float) -> str:
    if probability > 0.995:
        return "over 99%"
    if probability >= 0.001:
        return f"{number(100 * probability, 2)}%"
    return f"1 in {number(1 / probability, 2)}" if probability > 1e-12 else "under 1 in a trillion"


def with_unit(text: str, unit: str) -> str:
    return f"{text}\u00a0{unit}" if unit else text


def rounded(law: Law, value: float) -> float:
    """To five digits of itself or of the input's spread, unless that leaves its law."""
    low, high = law.quantile([0.1, 0.9])
    size = min(high - low, abs(value))
    near = round(value, 4 - math.floor(math.log10(size))) if size else value
    return float(value if law._core.atoms or law.cdf(near) in (0, 1) else near)


def near_input(law: Law, value: float) -> str:
    """To be read, not typed in."""
    if law._core.categories:
        return str(law._shown(value))
    return apart(value, float(np.ptp(law.quantile([0.1, 0.9]))) / 200)


def of_input(law: Law, value: float) -> str:
    """As it can be typed in."""
    return str(law._shown(value)) if law._core.categories else f"{rounded(law, value):.12g}"
