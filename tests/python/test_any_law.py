"""SciPy's laws, against integrals that share nothing with the product."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import bayeschaos as bc
from simulators import alike, fitted, holds

HISTOGRAM = stats.rv_histogram(([3, 0, 5, 1], [0, 1, 2.5, 3, 7]), density=False)
MIXTURE = stats.Mixture([stats.Normal(), stats.Normal(mu=5, sigma=0.2)], weights=[0.7, 0.3])
# Each with the points at which its density is not smooth.
CONTINUOUS = {
    "gamma": (stats.gamma(3), []),
    "singular gamma": (stats.gamma(0.4, scale=1e-8), []),
    "exponential": (stats.expon(5, 2), []),
    "beta": (stats.beta(2, 5), []),
    "arcsine": (stats.beta(0.5, 0.5, -1, 2), []),
    "weibull": (stats.weibull_min(1.7), []),
    "gumbel": (stats.gumbel_r(1e3, 20), []),
    "logistic": (stats.logistic(), []),
    "truncated normal": (stats.truncnorm(-1, 2), []),
    "triangular": (stats.triang(0.3), [0.3]),
    "laplace": (stats.laplace(), [0]),
    "histogram": (HISTOGRAM, [1]),
    "student": (stats.t(3), []),
    "cauchy": (stats.cauchy(), []),
    "shifted log-normal": (stats.lognorm(0.5, loc=1e-30), []),
}


def by_quantiles(law, kinks):
    """Tanh-sinh quadrature in the cumulative probability, between the kinks."""
    steps = np.linspace(-5.9, 5.9, 4001)
    from_start, to_end = (1 / (1 + np.exp(sign * np.pi * np.sinh(steps))) for sign in (-1, 1))
    ends, nodes, weights = [0, *law.cdf(kinks), 1], [], []
    for start, end in zip(ends, ends[1:], strict=False):  # noqa: RUF007
        below, above = start + (end - start) * from_start, 1 - end + (end - start) * to_end
        nodes.append(np.where(below < 0.5, law.ppf(below), law.isf(above)))
        weights.append((end - start) * np.cosh(steps) * from_start * to_end)
    return np.concatenate(nodes), np.concatenate(weights)


def assert_orthonormal(law, nodes, weights):
    design = bc.Terms.total_degree(1, 30).design(alike(law, 1), nodes)
    assert_allclose(design.T * weights @ design / weights.sum(), np.eye(31), atol=1e-10)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name in CONTINUOUS if "log-normal" not in name])
def test_orthonormal_at_degree_30(name):
    law, kinks = CONTINUOUS[name]
    if name == "histogram":
        nodes, weights = np.polynomial.legendre.leggauss(40)
        bins = [(0, 1, 3), (2.5, 0.5, 5), (3, 4, 1)]
        nodes, weights = np.hstack([[a + w * (nodes + 1) / 2, p * weights] for a, w, p in bins])
    else:
        nodes, weights = by_quantiles(law, kinks)
    kept = np.isfinite(nodes) & (weights > (1e-75 if name in ("student", "cauchy") else 1e-200))
    assert_orthonormal(law, nodes[kept], weights[kept])


def test_discrete_laws_are_orthonormal_at_degree_30():
    samples = np.random.default_rng(0).beta(2, 3, 2000)
    assert_orthonormal(bc.Empirical(samples), samples, np.ones(2000))
    for law in (stats.poisson(60), stats.binom(200, 0.4), stats.geom(0.1)):
        atoms = np.arange(3000)[law.pmf(np.arange(3000)) > 1e-150]
        assert_orthonormal(law, atoms, law.pmf(atoms))


@pytest.mark.parametrize("name", CONTINUOUS)
def test_quantiles_and_distribution_function(name):
    theirs = CONTINUOUS[name][0]
    ours, p = alike(theirs, 1)["x0"], np.array([1e-6, 0.01, 0.3, 0.6, 0.97, 1 - 1e-6])
    assert_allclose(
        ours.quantile(p), theirs.ppf(p), rtol=1e-7, atol=1e-9 * np.ptp(theirs.ppf(p[2:4]))
    )
    assert_allclose(ours.cdf(theirs.ppf(p[1:-1])), p[1:-1], atol=1e-10)


@pytest.mark.parametrize(
    "law",
    [
        stats.Normal(mu=3, sigma=2),
        stats.Uniform(a=1, b=4),
        2 * stats.make_distribution(stats.gamma)(a=3) + 1,
        MIXTURE,
        stats.Binomial(n=12, p=0.3),
        stats.bernoulli(0.2),
        stats.poisson(4, loc=0.1),
        stats.poisson(1e10),
        stats.randint(-3, 9),
        stats.skellam(3, 8),
        stats.pearson3(-2),
        stats.norm,
    ],
    ids=lambda law: type(getattr(law, "dist", law)).__name__,
)
def test_gauss_rules_have_the_moments(law):
    nodes, weights = bc.quadrature.gauss(law, 8)
    variance = law.variance() if hasattr(law, "variance") else law.var()
    assert weights @ nodes == approx(law.mean(), rel=1e-9, abs=1e-12)
    assert weights @ (nodes - weights @ nodes) ** 2 == approx(variance, rel=1e-6)


@pytest.mark.parametrize(
    "law", [stats.cauchy(), stats.pareto(1.5), stats.weibull_min(0.4), stats.invgamma(3)]
)
def test_heavy_tails_give_the_moments_of_a_bounded_output(law):
    post = fitted(
        lambda x: law.cdf(x[:, 0]) + x[:, 1], bc.Inputs({"a": law, "b": bc.Uniform(0, 1)}), 50
    )
    assert post.mean().value == approx(1, abs=2e-3)
    assert post.variance().value == approx(1 / 6, rel=0.02)
    assert "has a heavy tail" in str(post)


def test_a_heavy_tailed_discrete_law():
    law = stats.zipf(2.5)
    post = fitted(lambda x: 1 / x[:, 0], alike(law, 1), 200)
    assert holds(post.mean(), law.pmf(np.arange(1, 10**5)) @ (1 / np.arange(1, 10**5)), 0.99)


def test_a_copula_keeps_the_margins_and_sets_the_ranks():
    laws = {"a": stats.gamma(2), "b": stats.poisson(3), "c": bc.Uniform(0, 1)}
    x = bc.Inputs(laws, correlation={("c", "a"): -0.7}).sample(20_000)
    assert_allclose(x.mean(0), [2, 3, 0.5], rtol=0.01)
    assert stats.spearmanr(x[:, 0], x[:, 2])[0] == approx(6 / np.pi * np.arcsin(-0.35), abs=0.01)
