"""The peers' side of calls.py. Each function prepares the work for a size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from botorch_search import botorch_runs
from common import Array
from workload import Work, cube, fixed_terms, points, runs, simulator

Preparation = Callable[[int], Work]


def sklearn_fit(count: int) -> Work:
    """A Matern process with a length for each input, from one start."""
    from peers import gaussian_process

    x, y = runs(count)
    return lambda: gaussian_process(2 * x - 1, y, restarts=0, order=2.5)


def kriging_fit(count: int) -> Work:
    from pylibkriging import Kriging

    x, y = runs(count)
    return lambda: Kriging(y, x, "matern5_2")


def egobox_fit(count: int) -> Work:
    from egobox import CorrelationSpec, Gpx

    x, y = runs(count)
    return lambda: Gpx.builder(corr_spec=CorrelationSpec.MATERN52, theta_n_start=1, seed=0).fit(
        x, y
    )


FITS = {"sklearn": sklearn_fit, "pylibkriging": kriging_fit, "egobox": egobox_fit}


def _in_batches(model: Any, x: Array, stds: bool) -> object:
    """libKriging's time grows as the square of the points in one call."""
    return [model.predict(some, stds, False, False) for some in np.split(x, len(x) // 100)]


def _predicting(calls: dict[str, Callable[[Any, Array], object]]) -> dict[str, Preparation]:
    def of(name: str) -> Preparation:
        def prepared(count: int) -> Work:
            model, x = FITS[name](count)(), points(20_000)
            return lambda: calls[name](model, x)

        return prepared

    return {name: of(name) for name in calls}


VALUES = _predicting(
    {
        "sklearn": lambda model, x: model.predict(2 * x - 1),
        "pylibkriging": lambda model, x: _in_batches(model, x, False),
        "egobox": lambda model, x: model.predict(x),
    }
)
PREDICTIONS = _predicting(
    {
        "sklearn": lambda model, x: model.predict(2 * x - 1, return_std=True),
        "pylibkriging": lambda model, x: _in_batches(model, x, True),
        "egobox": lambda model, x: (model.predict(x), model.predict_var(x)),
    }
)


def openturns_indices(count: int) -> Work:
    """Sparse chaos with its degree chosen by leave-one-out, and indices with no error bars."""
    import openturns as ot

    from peers import sparse_chaos

    x, y = runs(count)

    def work() -> object:
        found = ot.FunctionalChaosSobolIndices(sparse_chaos("LARS", cube(), 2 * x - 1, y, (1,)))
        return [found.getSobolTotalIndex(k) for k in range(x.shape[1])]

    return work


def numpy_fixed(count: int) -> Work:
    from racers.by_hand import indices_by_hand

    (x, y), degrees = runs(count, 10), fixed_terms().degrees
    return lambda: indices_by_hand(degrees, 2 * x - 1, y)


def botorch_minimize(budget: int) -> Work:
    import torch
    from botorch.acquisition import LogExpectedImprovement

    def criterion(model: Any, gains: Array) -> Any:
        return LogExpectedImprovement(model, best_f=torch.tensor(gains).max())

    first, box = cube(4).sample(max(budget // 4, 12)), [(0.0, 1.0)] * 4
    return lambda: botorch_runs(
        lambda x: -simulator(x)[:, np.newaxis], criterion, box, first, budget, 0
    )
