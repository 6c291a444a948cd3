"""From what users pass to the numbers that the core takes."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def floats(values: Any, what: str) -> Array:
    """Masked entries, None and pandas' NA become NaN."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        elif hasattr(values, "iloc"):
            values = values.to_numpy(dtype=object, na_value=np.nan)
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it has the type {array.dtype}")
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{what} must hold real numbers: {error}") from None


def flat(values: Any, what: str) -> Array:
    """One list of numbers, which may be given as a column."""
    array = floats(values, what)
    if sum(length > 1 for length in array.shape) > 1:
        raise ValueError(f"{what} has the shape {array.shape}; it must be one list of numbers")
    return array.ravel()


def number(value: Any, what: str) -> float:
    if isinstance(value, bool | str) or value is None or np.ndim(value) != 0:
        raise ValueError(f"{what} must be a number, not {value!r}")
    return float(floats(value, what))


def whole(value: Any, what: str, least: int = 0, bits: int = 31) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value) != 0:
        raise ValueError(f"{what} must be a whole number, not {value!r}")
    if not least <= operator.index(value) < 2**bits:
        raise ValueError(f"{what} must be from {least} to {2**bits - 1}, not {value}")
    return operator.index(value)


def seed_of(value: Any) -> int:
    return whole(value, "seed", bits=64)


def threads_of(value: Any) -> int:
    return 0 if value is None else whole(value, "threads", 1)


def frozen(array: Any) -> Any:
    """A read-only array, or a plain float if it has no axes."""
    if np.ndim(array) == 0:
        return float(array)
    array.flags.writeable = False
    return array
