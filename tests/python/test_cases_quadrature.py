"""Laws and quadrature: small inputs with known answers."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import stats

import bayeschaos as bc
from bayeschaos.quadrature import clenshaw_curtis, gauss, sparse
from simulators import alike, fitted, holds, smooth


def first_input(x):
    return x[:, 0]


def moments(nodes, weights):
    mean = weights @ nodes
    return mean, weights @ (nodes - mean) ** 2


def test_reversed_bounds_are_refused():
    with pytest.raises(ValueError, match="lower must be less than upper"):
        bc.Uniform(5, 2)


def test_a_fixed_input():
    post = fitted(lambda x: x.sum(1), bc.Inputs({"x1": bc.Uniform(0, 1), "x2": 4}), 12)
    assert (post.mean().value, post.variance().value) == approx((4.5, 1 / 12))
    assert_array_equal(post.sobol().first.value, [1, 0])
    assert post.sobol().total["x2"].interval() == (0, 0)
    assert post({"x1": 0.25}) == approx(4.25)


def test_log_normal_parameters():
    law = bc.LogNormal(mean=400, std=200)
    assert (law.mu, law.sigma) == approx((5.87989277145, 0.472380727077), rel=1e-11)
    with pytest.raises(ValueError, match="give mean= and std="):
        bc.LogNormal(mu=400, sigma=200)


@pytest.mark.parametrize(
    "law", [bc.LogNormal(mu=0, sigma=1), stats.lognorm(1), stats.exp(stats.Normal())]
)
def test_the_logarithm_of_a_log_normal(law):
    assert fitted(lambda x: np.log(x[:, 0]), alike(law, 1), 15).variance().value == approx(1)


@pytest.mark.parametrize(
    ("mean", "std", "lower", "upper", "expected"),
    [
        (50, 5, 45, 60, (51.1481858955, 12.9940634803)),
        (0, 1, 40, 41, (40.0249688472, 6.22668378591e-4)),
    ],
)
def test_truncated_normals(mean, std, lower, upper, expected):
    for law in (
        bc.Truncated(bc.Normal(mean, std), lower, upper),
        stats.truncnorm((lower - mean) / std, (upper - mean) / std, mean, std),
    ):
        assert moments(*gauss(law, 5)) == approx(expected, rel=1e-10)
        post = fitted(first_input, alike(law, 1), 15)
        assert (post.mean().value, post.variance().value) == approx(expected, rel=1e-5)


@pytest.mark.parametrize("law", [stats.truncnorm(-1, 2), stats.truncate(stats.Normal(), -1, 2)])
def test_a_hundred_gauss_nodes_of_a_truncated_normal(law):
    nodes, weights = gauss(law, 100)
    assert nodes[0] > -1
    assert nodes[-1] < 2
    fine, fine_weights = np.polynomial.legendre.leggauss(300)
    fine_weights *= np.exp(-((0.5 + 1.5 * fine) ** 2) / 2)
    chebyshev = np.polynomial.chebyshev.chebvander
    expected = fine_weights @ chebyshev(fine, 199) / fine_weights.sum()
    assert_allclose(weights @ chebyshev((nodes - 0.5) / 1.5, 199), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("size", "node", "weight"),
    [(40, 11.4533778415487, 1.46183987386942e-29), (200, 27.3498277522661, 1.25763133135558e-163)],
)
def test_tail_weights_are_relatively_accurate(size, node, weight):
    nodes, weights = gauss(bc.Normal(0, 1), size)
    assert_allclose([nodes[-1], weights[-1]], [node, weight], rtol=1e-12)


@pytest.mark.parametrize(
    "law",
    [
        bc.Discrete([3, 7], [0.25, 0.75]),
        stats.rv_discrete(values=([3, 7], [0.25, 0.75])),
        bc.Empirical([7, 3, 7, 7]),
    ],
)
def test_two_atoms(law):
    for size in (2, 5):
        assert_array_equal(gauss(law, size), [[3, 7], [0.25, 0.75]])
    for options in ({}, {"degree": 4}):
        post = fitted(first_input, alike(law, 1), 8, **options)
        assert (post.mean().value, post.variance().value) == approx((6, 3))
        assert post.polynomial().terms.degrees.max() == 1


def test_clenshaw_curtis_needs_bounds():
    with pytest.raises(ValueError, match="unbounded"):
        clenshaw_curtis(bc.Normal(0, 1), 9)
    with pytest.raises(ValueError, match="unbounded"):
        sparse(alike(bc.Normal(0, 1), 2), level=2, rule="clenshaw-curtis")


@pytest.mark.parametrize(("inputs", "sizes"), [(2, [1, 5, 13, 29, 65]), (10, [1, 21, 221, 1581])])
def test_nested_grid_sizes(inputs, sizes):
    laws = alike(bc.Uniform(0.1, 0.7), inputs)
    assert [len(sparse(laws, level, "clenshaw-curtis")[1]) for level in range(len(sizes))] == sizes


def test_a_negative_weight_gives_no_negative_variance():
    inputs = alike(bc.Uniform(-1, 1), 10)
    nodes, weights = grid = sparse(inputs, level=1, rule="clenshaw-curtis")
    y = (nodes**2).sum(1)
    assert weights[y == 0] == approx([-7 / 3])
    assert moments(y, weights) == approx((10 / 3, -70 / 9))
    assert (grid.project(y).mean(), grid.project(y).variance()) == approx((10 / 3, 8 / 9))
    post = bc.fit(inputs, nodes, y)
    assert holds(post.mean(), 10 / 3)
    assert holds(post.variance(), 8 / 9)


def test_correlated_normals():
    inputs = bc.Inputs(
        {"x1": bc.Normal(0, 1), "x2": bc.Normal(0, 1)}, correlation={("x1", "x2"): 0.5}
    )
    post = fitted(lambda x: x @ [1, 2], inputs, 20)
    sobol = post.sobol()
    for estimate, truth in [
        (post.variance(), 7),
        (sobol.first, np.array([4 / 7, 25 / 28])),
        (sobol.total, np.array([3 / 28, 3 / 7])),
        (sobol.shapley, np.array([19 / 56, 37 / 56])),
    ]:
        assert_allclose(estimate.value, truth, rtol=3e-3)
        assert np.all(holds(estimate, truth, 0.995))
    assert "Shapley effects, because the inputs are dependent" in str(post)


@pytest.mark.parametrize("refit", [True, False])
def test_save_load_in_a_new_process_and_add_a_run(tmp_path, refit):
    post = fitted(smooth, bc.Inputs({"a": stats.beta(2, 3), "b": bc.Normal(0, 1)}), 14, seed=3)
    post.save(tmp_path / "model")
    code = f"""
import sys, bayeschaos as bc
post = bc.load(sys.argv[1]).update([[0.3, 0.2]], [1.8], refit={refit})
print(repr((post.variance().interval(), float(post([0.5, 0.5])))))
"""
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True)
    updated = post.update([[0.3, 0.2]], [1.8], refit=refit)
    assert printed.strip() == repr((updated.variance().interval(), float(updated([0.5, 0.5]))))
