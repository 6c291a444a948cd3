from typing import Any

import numpy as np
import openturns as ot
from lap import Data, Work, borehole_runs, integrals, serve

ot.TBB.Disable()
ot.Log.Show(ot.Log.NONE)


def legendre(size: int) -> Any:
    return ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * size)


def least_squares(x: np.ndarray, y: np.ndarray) -> Any:
    basis = legendre(10)
    search = ot.LeastSquaresExpansion(x, y[:, None], basis.getMeasure(), basis, 1001, "Cholesky")
    search.run()
    return search.getResult()


def mean(data: Data) -> Work:
    basis = legendre(10)
    terms = [basis.build(basis.getEnumerateFunction().inverse(t)) for t in data["degrees"].tolist()]
    model, points = (
        ot.LinearCombinationFunction(terms, data["coefficients"]),
        ot.Sample(data["points"]),
    )
    return lambda: np.ravel(model(points))


def fixed_fit(data: Data) -> Work:
    def work() -> list[float]:
        indices = ot.FunctionalChaosSobolIndices(least_squares(data["x"], data["y"]))
        return [indices.getSobolTotalIndex(k) for k in range(10)]

    return work


def lars(x: np.ndarray, y: np.ndarray, norm: float, degree: int) -> Any:
    order = ot.HyperbolicAnisotropicEnumerateFunction(8, norm)
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * 8, order)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    search = ot.FunctionalChaosAlgorithm(
        x,
        y[:, None],
        basis.getMeasure(),
        ot.FixedStrategy(basis, order.getBasisSizeFromTotalDegree(degree)),
        ot.LeastSquaresStrategy(selection),
    )
    search.run()
    return search.getResult()


def best_lars(data: Data, tops: dict[float, int]) -> Work:
    """Of least corrected leave-one-out error, up to a top degree for each hyperbolic norm."""
    best = []
    for x, y in borehole_runs(data):
        fits = [lars(x, y, norm, degree + 1) for norm, top in tops.items() for degree in range(top)]
        best.append(min(fits, key=lambda result: min(result.getErrorHistory())))
    return lambda: np.ravel(best[0].getMetaModel()(data["test"]))


def default_fit(data: Data) -> Work:
    return lambda: best_lars(data, {1: 5})


def searched_fit(data: Data) -> Work:
    return lambda: best_lars(data, {1: 5, 0.7: 8})


def grid(data: Data) -> Work:
    rules = [ot.GaussProductExperiment(ot.Uniform(-1, 1))] * 10

    def work() -> Work:
        # Its levels are from 1.
        nodes, weights = ot.SmolyakExperiment(rules, 5).generateWithWeights()
        return lambda: integrals(np.array(nodes), np.array(weights))

    return work


serve(mean, fixed_fit, default_fit, searched_fit, grid)
