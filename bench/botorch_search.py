"""BoTorch's search, as in its own introduction: its default model, and one run at a time."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from common import Array


def botorch_runs(
    outputs: Callable[[Array], Array],
    criterion: Callable[[Any, Array], Any],
    bounds: Sequence[tuple[float, float]],
    x: Array,
    budget: int,
    seed: int,
) -> Array:
    """The first runs x, and those that follow. `criterion` is of the model and the outputs."""
    import torch
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(seed)
    torch.set_num_threads(1)
    lower, upper = np.transpose(bounds)
    box = torch.tensor(np.array([np.zeros_like(lower), np.ones_like(lower)], float))
    while len(x) < budget:
        y = outputs(x)
        with warnings.catch_warnings(action="ignore"):
            model = SingleTaskGP(torch.tensor((x - lower) / (upper - lower)), torch.tensor(y))
            fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
            point, _ = optimize_acqf(
                criterion(model, y), box, q=1, num_restarts=10, raw_samples=512
            )
        x = np.vstack([x, lower + (upper - lower) * point.numpy()])
    return x
