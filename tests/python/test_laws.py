import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.stats import qmc

import bayeschaos as bc
from simulators import alike

LEGENDRE = np.polynomial.legendre.leggauss(40)
HERMITE = np.polynomial.hermite_e.hermegauss(40)


@pytest.mark.parametrize(
    ("law", "rule", "place"),
    [
        (bc.Uniform(2, 5), LEGENDRE, lambda t: 3.5 + 1.5 * t),
        (bc.LogUniform(0.01, 100), LEGENDRE, lambda t: 100**t),
        (bc.Normal(-3, 0.2), HERMITE, lambda t: -3 + 0.2 * t),
        (bc.LogNormal(mu=1, sigma=0.7), HERMITE, lambda t: np.exp(1 + 0.7 * t)),
    ],
)
def test_bases_are_orthonormal(law, rule, place):
    nodes, weights = rule
    design = bc.Terms.total_degree(1, 30).design(alike(law, 1), place(nodes))
    assert_allclose(design.T * weights @ design / weights.sum(), np.eye(31), atol=1e-11)


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (bc.Uniform(2, 5), stats.uniform(2, 3)),
        (bc.LogUniform(0.01, 100), stats.loguniform(0.01, 100)),
        (bc.Normal(-3, 0.2), stats.norm(-3, 0.2)),
        (bc.LogNormal(mu=1, sigma=0.7), stats.lognorm(0.7, scale=np.e)),
    ],
)
def test_quantiles_match_scipy(law, reference):
    p = np.array([1e-12, 1e-3, 0.3, 0.5, 0.9, 1 - 1e-9])
    assert_allclose(law.quantile(p), reference.ppf(p), rtol=1e-13)
    assert_allclose(law.cdf(reference.ppf(p)), p, atol=1e-14)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: bc.Uniform(0, np.inf), "finite"),
        (lambda: bc.Uniform("0", 1), "lower must be a number"),
        (lambda: bc.Normal(0, 0), "positive"),
        (lambda: bc.Normal(np.nan, 1), "finite"),
        (lambda: bc.LogUniform(0, 1), "positive"),
        (lambda: bc.Discrete([1, 2], [0.5, 0.6]), "sum to 1"),
        (lambda: bc.Empirical([1, np.nan]), "value 1 is nan"),
        (lambda: bc.Empirical([]), "one or more values"),
        (lambda: bc.Truncated(bc.Uniform(0, 1), 2, 3), "no probability is left"),
        (lambda: alike(stats.gamma, 1), "needs its parameters: a"),
        (lambda: alike(stats.gamma(-1), 1), "not valid"),
        (lambda: alike(stats.norm([0, 1]), 1), "array of laws"),
        (lambda: alike(stats.multivariate_normal([0, 1]), 1), "needs a law"),
        (lambda: bc.Inputs({"a": bc.Normal(0, 1), "b": 2}, {("a", "b"): 0.5}), "'b' is fixed"),
        (lambda: bc.Inputs(alike(bc.Normal(0, 1), 2), {("x0", "z"): 0.5}), "no input 'z'"),
        (lambda: bc.Inputs(alike(bc.Normal(0, 1), 2), [[1, 1], [1, 1]]), "positive definite"),
        (lambda: bc.Inputs(alike(bc.Normal(0, 1), 2), [[4, 1], [1, 4]]), "ones on its diagonal"),
        (lambda: bc.LogNormal(mean=1, sigma=2), "mean and std of the input, or mu and sigma"),
        (lambda: bc.Inputs({}), "no inputs"),
        (lambda: bc.Inputs({"a": "uniform"}), "'a': it needs a law"),
        (lambda: alike(bc.Normal(0, 1), 501), "limit is 500"),
        (lambda: alike(bc.Normal(0, 1), 2).sample(0), "number of points"),
        (lambda: alike(bc.Normal(0, 1), 2).sample(10**9), "limit"),
    ],
)
def test_bad_laws_are_refused(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


def test_sample_is_an_even_latin_hypercube():
    inputs = alike(bc.Uniform(0, 1), 5)
    x = inputs.sample(40, seed=3)
    assert_array_equal(np.sort(np.floor(40 * x), axis=0).T, np.tile(np.arange(40), (5, 1)))
    plain = min(qmc.discrepancy(qmc.LatinHypercube(5, rng=k).random(40)) for k in range(20))
    assert qmc.discrepancy(x) < 0.7 * plain
    assert_array_equal(x, inputs.sample(40, seed=3))
    assert not np.array_equal(x, inputs.sample(40, seed=4))


def test_terms():
    assert bc.Terms.total_degree(2, 2).degrees.tolist() == [
        [0, 0],
        [1, 0],
        [0, 1],
        [2, 0],
        [1, 1],
        [0, 2],
    ]
    assert len(bc.Terms.tensor([3, 3])) == 16
    assert len(bc.Terms.hyperbolic(2, 3, 0.5)) == 7
    assert bc.Terms.ranked([[0.5, 0.3], [0.4]], 5).degrees.tolist() == [
        [0, 0],
        [1, 0],
        [0, 1],
        [2, 0],
        [1, 1],
    ]
    with pytest.raises(ValueError, match="the same"):
        bc.Terms([[0], [1], [1]])
    with pytest.raises(ValueError, match="constant"):
        bc.Terms([[1], [0]])
