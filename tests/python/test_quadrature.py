import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import bayeschaos as bc
from bayeschaos import quadrature
from simulators import alike, holds, on_grid, smooth

BOUNDED = [bc.Uniform(2, 5), bc.LogUniform(1, 50), stats.beta(2, 5), stats.binom(60, 0.5)]
MIXED = bc.Inputs({"a": bc.Uniform(0, 1), "b": stats.gamma(3), "c": bc.Normal(1, 2)})
CUBE = alike(bc.Uniform(-1, 1), 3)


def assert_exact(inputs, nodes, weights, degree):
    design = bc.Terms.total_degree(len(inputs), degree).design(inputs, nodes)
    assert_allclose(weights @ design, np.eye(design.shape[1])[0], atol=1e-9)


@pytest.mark.parametrize("law", BOUNDED)
@pytest.mark.parametrize("size", [2, 5, 9])
def test_rules_are_exact_to_their_degree(law, size):
    inputs = alike(law, 1)
    assert_exact(inputs, *quadrature.gauss(law, size), 2 * size - 1)
    assert_exact(inputs, *quadrature.lobatto(law, size), 2 * size - 3)
    assert_exact(inputs, *quadrature.clenshaw_curtis(law, size), size - 1)
    assert_exact(inputs, *quadrature.leja(law, size), size - 1)
    for rule in (quadrature.lobatto, quadrature.clenshaw_curtis):
        assert_allclose(rule(law, size)[0][[0, -1]], inputs["x0"].quantile([0, 1]), rtol=1e-15)


@pytest.mark.parametrize(
    "law", [bc.Uniform(2, 5), bc.Normal(0, 1), stats.gamma(3), stats.t(3), stats.poisson(5)]
)
def test_leja_rules_are_nested_and_stable(law):
    rules = [quadrature.leja(law, size) for size in range(1, 22)]
    for (fewer, _), (nodes, weights) in zip(rules, rules[1:], strict=False):  # noqa: RUF007
        assert set(fewer) < set(nodes)
        assert abs(weights).sum() < 3


@pytest.mark.parametrize("rule", ["gauss", "leja"])
def test_sparse_grids_are_exact_and_merged(rule):
    nodes, weights = quadrature.sparse(MIXED, 3, rule)
    assert_exact(MIXED, nodes, weights, 7 if rule == "gauss" else 3)
    assert len(np.unique(nodes.round(9), axis=0)) == len(nodes)


def test_anisotropic_grids():
    nodes, weights = quadrature.sparse(MIXED, 4, importance={"b": 0.5, "c": 0})
    assert [len(np.unique(column)) for column in nodes.T] == [9, 5, 1]
    assert weights @ (nodes[:, 0] ** 3 * nodes[:, 1] ** 2) == approx(12 / 4)
    assert quadrature.tensor(MIXED, [2, 3, 4]).nodes.shape == (24, 3)


@pytest.mark.parametrize("rule", ["gauss", "leja", "lobatto", "clenshaw-curtis"])
def test_projection_has_no_aliasing(rule):
    inputs = bc.Inputs({"a": bc.Uniform(0, 1), "b": stats.beta(2, 3), "c": bc.LogUniform(1, 9)})
    for grid in (quadrature.sparse(inputs, 3, rule), quadrature.tensor(inputs, [3, 4, 2], rule)):
        terms = grid.project(grid.weights).terms
        coefficients = np.random.default_rng(0).standard_normal(len(terms))
        projected = grid.project(terms.design(inputs, grid.nodes) @ coefficients)
        assert_allclose(projected.coefficients, coefficients, atol=1e-10)


def test_a_grid_for_dependent_inputs():
    inputs = bc.Inputs({"a": bc.Normal(1, 2), "b": bc.Normal(0, 3)}, [[1, 0.5], [0.5, 1]])
    nodes, weights = grid = quadrature.sparse(inputs, 2)
    assert weights @ nodes.prod(1) == approx(3)
    with pytest.raises(ValueError, match="independent"):
        grid.project(weights)


def test_an_uncorrelated_input_keeps_its_own_rule():
    laws = {"a": bc.Normal(0, 1), "b": stats.bernoulli(0.3), "c": bc.Uniform(0, 1)}
    nodes, weights = grid = quadrature.tensor(bc.Inputs(laws, {("a", "c"): 0.5}), 4)
    assert weights @ nodes[:, 1] == approx(0.3)
    assert_allclose(pickle.loads(pickle.dumps(grid)).nodes, nodes)
    with pytest.raises(ValueError, match="both discrete and correlated"):
        quadrature.tensor(bc.Inputs(laws, {("a", "b"): 0.5}), 4)


def test_subsampling_is_well_conditioned():
    grid, terms = quadrature.tensor(CUBE, 7), bc.Terms.total_degree(3, 4)
    rng = np.random.default_rng(0)
    for count in (35, 50):
        chosen = grid.subsample(count, degree=4)
        assert len(np.unique(chosen, axis=0)) == count
        random = [
            np.linalg.cond(terms.design(CUBE, rng.permutation(grid.nodes)[:count]))
            for _ in range(21)
        ]
        assert np.linalg.cond(terms.design(CUBE, chosen)) < np.median(random)
    assert len(grid.subsample(degree=4)) == 35


@pytest.mark.parametrize(
    "x",
    [
        quadrature.tensor(CUBE, 4).nodes,
        quadrature.tensor(CUBE, 3, "lobatto").nodes,
        quadrature.sparse(CUBE, 3).nodes,
        quadrature.sparse(CUBE, 2, "clenshaw-curtis").nodes,
        quadrature.tensor(CUBE, 6).subsample(degree=4),
    ],
)
def test_fit_takes_runs_from_any_design(x):
    mean, variance, _, total = on_grid(smooth, 3)
    post = bc.fit(CUBE, x, smooth(x))
    assert holds(post.mean(), mean, 0.99)
    assert holds(post.variance(), variance, 0.99)
    assert holds(post.sobol().total, total, 0.99).all()


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: quadrature.tensor(alike(bc.Uniform(0, 1), 30), 10), "more than the limit"),
        (lambda: quadrature.sparse(alike(bc.Uniform(0, 1), 200), 9), "more than the limit"),
        (lambda: quadrature.sparse(CUBE, 40, "clenshaw-curtis"), "stops at level 11"),
        (lambda: quadrature.gauss(bc.Normal(0, 1), 10**8), "up to size 2049"),
        (lambda: quadrature.gauss(bc.Normal(0, 1), 0), "1 or more"),
        (lambda: quadrature.sparse(CUBE, 2, "simpson"), "not one of"),
        (lambda: quadrature.tensor(CUBE, 2).project([1, 2]), "2 values for 8 nodes"),
    ],
)
def test_refusals(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


@pytest.mark.parametrize("seed", range(4))
def test_the_sparse_prior_recovers_few_terms_of_many(seed):
    inputs, terms = alike(bc.Uniform(-1, 1), 10), bc.Terms.total_degree(10, 4)
    rng, alpha = np.random.default_rng(seed), np.zeros(1001)
    alpha[rng.choice(np.arange(1, 1001), 8, replace=False)] = rng.uniform(0.5, 2, 8)
    x, points = inputs.sample(80, seed), inputs.sample(50, 99)
    post = bc.fit(inputs, x, terms.design(inputs, x) @ alpha, degree=4, prior=bc.SparsePrior())
    assert_allclose(post(points), terms.design(inputs, points) @ alpha, atol=1e-5)
    assert post.variance().value == approx(alpha @ alpha, rel=1e-5)


@pytest.mark.parametrize("noise", [None, 0.05, "learn"])
def test_the_sparse_prior_has_intervals_that_hold(noise):
    points, rng, hits = CUBE.sample(200, 99), np.random.default_rng(0), []
    variance = on_grid(smooth, 3)[1]
    for seed in range(12):
        x = CUBE.sample(30, seed)
        y = smooth(x) + (0.05 * rng.standard_normal(30) if noise else 0)
        post = bc.fit(CUBE, x, y, degree=6, prior=bc.SparsePrior(), noise=noise, seed=seed)
        hits.append(
            [holds(post.predict(points), smooth(points)).mean(), holds(post.variance(), variance)]
        )
    assert (np.mean(hits, 0) > 0.8).all(), np.mean(hits, 0)
