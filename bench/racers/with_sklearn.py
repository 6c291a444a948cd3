import warnings
from functools import partial

import numpy as np
from lap import Data, Work, serve
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel


def fit_alone(data: Data) -> Work:
    """An anisotropic Gaussian process, from one start."""
    warnings.simplefilter("ignore")
    kernel = ConstantKernel() * RBF(np.ones(8)) + WhiteKernel(1e-4, (1e-10, 1))
    model = GaussianProcessRegressor(kernel, normalize_y=True)
    return lambda: partial(model.fit(data["borehole_x"], data["borehole_y"]).predict, data["test"])


serve(fit_alone)
