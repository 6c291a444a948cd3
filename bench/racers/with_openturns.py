from typing import Any

import numpy as np
import openturns as ot
from lap import Data, Work, integrals, serve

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


def default_fit(data: Data) -> Work:
    """LARS, with the degree from 1 to 5 of least corrected leave-one-out error."""
    x, y, basis = data["borehole_x"], data["borehole_y"][:, None], legendre(8)

    def of_degree(degree: int) -> Any:
        size = basis.getEnumerateFunction().getBasisSizeFromTotalDegree(degree)
        selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
        strategies = ot.FixedStrategy(basis, size), ot.LeastSquaresStrategy(selection)
        search = ot.FunctionalChaosAlgorithm(x, y, basis.getMeasure(), *strategies)
        search.run()
        return search.getResult()

    def work() -> Work:
        best = min(map(of_degree, range(1, 6)), key=lambda result: min(result.getErrorHistory()))
        return lambda: np.ravel(best.getMetaModel()(data["test"]))

    return work


def grid(data: Data) -> Work:
    rules = [ot.GaussProductExperiment(ot.Uniform(-1, 1))] * 10

    def work() -> Work:
        nodes, weights = ot.SmolyakExperiment(
            rules, 5
        ).generateWithWeights()  # its levels are from 1
        return lambda: integrals(np.array(nodes), np.array(weights))

    return work


serve(mean, fixed_fit, default_fit, grid)
