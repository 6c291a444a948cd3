from functools import partial

import chaospy
from lap import Data, Work, integrals, serve

LAW = chaospy.Iid(chaospy.Uniform(-1, 1), 10)


def mean(data: Data) -> Work:
    basis = chaospy.generate_expansion(4, LAW, normed=True)
    # Each term's leading monomial has its degrees.
    own = chaospy.lead_exponent(basis, graded=True)
    given = dict(zip(map(tuple, data["degrees"]), data["coefficients"], strict=True))
    polynomial = chaospy.sum(basis * [given[tuple(term)] for term in own])
    return lambda: polynomial(*data["points"].T)


def grid(data: Data) -> Work:
    def work() -> Work:
        nodes, weights = chaospy.generate_quadrature(4, LAW, rule="gaussian", sparse=True)
        return partial(integrals, nodes.T, weights)

    return work


serve(mean, grid)
