import warnings
from functools import partial

import numpy as np
from lap import Data, Work, borehole_runs, serve
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel


def fit_alone(data: Data) -> Work:
    """An anisotropic Matern process, from one start."""
    warnings.simplefilter("ignore")
    kernel = ConstantKernel() * Matern(np.ones(8), nu=2.5) + WhiteKernel(1e-4, (1e-10, 1))
    model = GaussianProcessRegressor(kernel, normalize_y=True)

    def work() -> Work:
        fits = [clone(model).fit(x, y) for x, y in borehole_runs(data)]
        return partial(fits[0].predict, data["test"])

    return work


serve(fit_alone)
