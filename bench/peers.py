"""Other tools, as a skilled user would set them up. Needs openturns and scikit-learn."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

import bayeschaos as bc
from common import Array

Surrogate = Callable[[Array], Array]
MOST_TERMS = 2000


def standardised(inputs: bc.Inputs, x: Array) -> Array:
    """Uniform inputs on [-1, 1], and the others as normal scores."""
    return np.column_stack(
        [
            2 * law.cdf(column) - 1 if isinstance(law, bc.Uniform) else ndtri(law.cdf(column))
            for law, column in zip(inputs.values(), x.T, strict=True)
        ]
    )


def corrected_leave_one_out(design: Array, y: Array) -> float:
    """Chapelle's correction, as in Blatman and Sudret."""
    runs, terms = design.shape
    if terms >= runs - 1:
        return np.inf
    inverse = np.linalg.pinv(design)
    residuals = (y - design @ (inverse @ y)) / (1 - np.einsum("ij,ji->i", design, inverse))
    return float(np.mean(residuals**2) * runs / (runs - terms) * (1 + (inverse**2).sum()))


def sparse_chaos(
    method: str, inputs: bc.Inputs, t: Array, y: Array, norms: tuple[float, ...] = (1, 0.7)
) -> Any:
    """OpenTURNS' result, with the degree and the hyperbolic norm of least leave-one-out error."""
    import openturns as ot
    from openturns.experimental import SparseExpansion

    ot.Log.Show(ot.Log.NONE)
    ot.TBB.Disable()
    flat = [isinstance(law, bc.Uniform) for law in inputs.values()]
    families = [ot.LegendreFactory() if each else ot.HermiteFactory() for each in flat]
    best, least = None, np.inf
    for norm in norms:
        order = ot.HyperbolicAnisotropicEnumerateFunction(len(flat), norm)
        basis = ot.OrthogonalProductPolynomialFactory(families, order)
        errors: list[float] = []
        for degree in range(1, 17):
            size = len(bc.Terms.hyperbolic(len(flat), degree, norm))
            if size > MOST_TERMS or (len(errors) > 3 and min(errors[-3:]) > min(errors)):
                break
            search = SparseExpansion(t, y[:, None], basis.getMeasure(), basis, size)
            search.setSelectionMethod(method)
            search.run()
            result = search.getResult()
            design = np.hstack([term(t) for term in result.getReducedBasis()])
            errors.append(corrected_leave_one_out(design, y))
            if best is None or errors[-1] < least:
                best, least = result, errors[-1]
    return best


def openturns(method: str, inputs: bc.Inputs, t: Array, y: Array) -> Surrogate:
    model = sparse_chaos(method, inputs, t, y).getMetaModel()
    return lambda points: np.ravel(model(points))


def gaussian_process(t: Array, y: Array, restarts: int = 2, order: float = np.inf) -> Any:
    """scikit-learn's, with a length for each input and a noise level.

    The order is Matern's, and an infinite one gives the squared exponential.
    """
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

    start = np.full(t.shape[1], np.sqrt(t.shape[1])), (1e-2, 1e4)
    lengths = RBF(*start) if order == np.inf else Matern(*start, nu=order)
    kernel = ConstantKernel(1, (1e-3, 1e6)) * lengths + WhiteKernel(1e-4, (1e-10, 1))
    model = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=restarts, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):
        return model.fit(t, y)


def linear(t: Array, y: Array) -> Surrogate:
    coefficients = np.linalg.lstsq(np.column_stack([np.ones(len(t)), t]), y)[0]
    return lambda points: coefficients[0] + points @ coefficients[1:]


PEERS: dict[str, Callable[[bc.Inputs, Array, Array], Surrogate]] = {
    "LARS": partial(openturns, "LARS"),
    "OMP": partial(openturns, "OMP"),
    "GP": lambda _, t, y: gaussian_process(t, y).predict,
    "Matern": lambda _, t, y: gaussian_process(t, y, order=2.5).predict,
    "linear": lambda _, t, y: linear(t, y),
}
