"""A user's function of the outputs, as the core calls it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, floats
from bayeschaos._layout import Layout
from bayeschaos._runs import outputs_of


class _ByName(np.ndarray[Any, np.dtype[np.float64]]):
    """(runs, outputs), which a name indexes too. Whatever is made from it is a plain array."""

    layout: Layout

    def __getitem__(self, key: Any) -> Any:
        plain = np.asarray(self)
        return plain[:, self.layout.span(key)] if isinstance(key, str) else plain[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]


def derived(
    core: _core.Posterior, layout: Layout, function: Callable[[Any], Any]
) -> _core.Posterior:
    if not callable(function):
        raise ValueError(f"derive takes a function of the outputs, not {function!r}")

    def result_of(values: Array) -> Any:
        given = np.array(values, order="C").view(_ByName)
        given.layout = layout
        result = function(given[:, 0] if layout.flat else given)
        parts = result.values() if isinstance(result, Mapping) else [result]
        if any(np.shape(part)[:1] != (len(values),) for part in parts):
            raise ValueError(
                f"the function is given {len(values)} runs at once, one a row, and must give a "
                "value for each; work along the last axis, as in curves.max(-1)"
            )
        return result if isinstance(result, Mapping) else floats(result, "the function's result")

    # Not as many runs as outputs, so that a function along the wrong axis shows.
    trial = layout.inputs._sample(4 if len(layout.outputs) == 5 else 5)
    _, names, flat = outputs_of(result_of(core.mean_function.values(trial, layout.threads)))
    return _core.derive(core, lambda y: outputs_of(result_of(y))[0], _core.Labels(names, flat))
