"""What may be known of a simulator before it is run. A list of these is a prior too."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, floats, number, whole
from bayeschaos._labels import in_order, rows_in_order
from bayeschaos.inputs import Inputs
from bayeschaos.posterior import Posterior


@dataclass(frozen=True, eq=False)
class Cheaper:
    """A cheaper simulator's fit: this one is scale * cheaper + discrepancy.

    A bare posterior as the prior means Cheaper(posterior).

    scale: inferred, unless it is given.
    discrepancy: False takes the two to be the same simulator, which pools their runs.
    subspace: (inputs, the cheaper one's inputs) C, if its inputs are x @ C in physical units. By
        default they are some of these inputs, by name.
    """

    posterior: Posterior
    _: KW_ONLY
    scale: float | None = None
    discrepancy: bool = True
    subspace: ArrayLike | None = None

    def _on(self, inputs: Inputs) -> _core.Cheaper:
        if not isinstance(self.posterior, Posterior):
            raise ValueError(f"a cheaper simulator is the result of fit, not {self.posterior!r}")
        scale = None if self.scale is None else number(self.scale, "the scale")
        subspace = np.empty((0, 0))
        if self.subspace is not None:
            given = rows_in_order(self.subspace, inputs.names, "the subspace")
            if hasattr(given, "columns"):
                given = in_order(given, self.posterior.inputs.names, "the subspace")
            subspace = _columns(given, "the subspace")
        return _core.Cheaper(self.posterior._core, scale, bool(self.discrepancy), subspace)


@dataclass(frozen=True)
class PriorMean:
    """A quick function from (points, inputs) to the outputs. The runs teach only the difference."""

    function: Callable[[Array], Any]


class Smoothness:
    """A stationary covariance in place of the default prior. Its lengths and size are learned."""

    def __init__(self, kind: int, periods: Mapping[str, float | None] | None) -> None:
        if not isinstance(periods, Mapping | None):
            raise ValueError("periods go by input, as {'angle': 6.283}, with None to learn one")
        self._kind = kind
        self._periods = dict(periods or {})

    def _on(self, inputs: Inputs) -> _core.Smoothness:
        periods = np.zeros(len(inputs) if self._periods else 0)
        for name, period in self._periods.items():
            if period is not None and not number(period, f"the period of {name!r}") > 0:
                raise ValueError(f"the period of {name!r} must be positive, not {period}")
            periods[inputs._position(name)] = np.nan if period is None else period
        return _core.Smoothness(self._kind, periods)


class SquaredExponential(Smoothness):
    """A prior for a very smooth output, which has derivatives of every order."""

    def __init__(self) -> None:
        super().__init__(0, None)


class Matern(Smoothness):
    """A prior for an output that is less smooth: it has nu - 1/2 derivatives.

    nu is 0.5, 1.5 or 2.5. For `periods`, see Periodic.
    """

    def __init__(self, nu: float = 2.5, periods: Mapping[str, float | None] | None = None) -> None:
        if number(nu, "nu") not in (0.5, 1.5, 2.5):
            raise ValueError(f"nu must be 0.5, 1.5 or 2.5, not {nu}")
        super().__init__(int(nu + 0.5), periods)


class Periodic(Smoothness):
    """Smooth, and repeating in some inputs, as {"angle": 2 * pi}; None learns a period."""

    def __init__(self, periods: Mapping[str, float | None]) -> None:
        if not periods:
            raise ValueError("name an input that is periodic, as {'angle': 6.283}")
        super().__init__(0, periods)


class Ridge:
    """The output varies only along a few directions; what else it does goes into the error bars.

    directions: how many to learn, or (directions, inputs) in the inputs' standard variables, as
        `active_directions` gives them.
    """

    def __init__(self, directions: int | ArrayLike = 1) -> None:
        self._directions = None if np.ndim(directions) == 0 else copy.deepcopy(directions)
        if self._directions is None:
            self._size = whole(directions, "the number of directions", 1)
        else:
            self._size = _directions(directions).shape[1]

    def _on(self, inputs: Inputs) -> _core.Ridge:
        if self._directions is None:
            return _core.Ridge(np.empty((0, 0)), self._size)
        ordered = in_order(self._directions, inputs.names, "the directions")
        return _core.Ridge(_directions(ordered), 0)


def _directions(rows: Any) -> Array:
    return _columns(np.transpose(floats(rows, "the directions")), "the directions")


def _columns(values: ArrayLike, what: str) -> Array:
    array = floats(values, what)
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(f"{what} must be a vector or a matrix, and has the shape {array.shape}")
    return array.reshape(len(array), -1)
