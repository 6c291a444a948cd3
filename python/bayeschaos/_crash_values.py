"""A number such as 1e6 that a solver returns when it crashes."""

import numpy as np

from bayeschaos._arrays import Array

_LEAST_OTHERS = 3


def crash_value(x: Array, y: Array, low: bool) -> float | None:
    """The highest or the `low`est value, if several points gave it, far beyond all the others."""
    sign = -1 if low else 1
    values = sign * y
    worst = np.fmax.reduce(values)
    others = np.unique(values[values < worst])
    if len(others) < _LEAST_OTHERS or len(np.unique(x[values == worst], axis=0)) < 2:
        return None
    return float(sign * worst) if worst - others[-1] > 10 * np.ptp(others) else None


def crash_note(value: float) -> str:
    return f"Several runs gave exactly {value:g}, which was taken for a crash."
