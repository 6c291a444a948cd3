"""What is done for speed gives the answers of the slow way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bayeschaos as bc
from simulators import alike, fitted, holds, scored

CUBE = alike(bc.Uniform(0, 1), 6)


def bumpy(x):
    return np.exp(x[:, 0] * x[:, 1]) + np.sin(4 * x[:, 2] * x[:, 3]) / (1 + x[:, 4] + x[:, 5] ** 2)


@pytest.fixture(scope="module")
def post():
    return fitted(bumpy, CUBE, 100)


def whole(post):
    """With no shortlist."""
    return bc.Posterior(post._core.thinned(256), post._layout)


def test_a_few_members_give_the_error_bars_of_all(post):
    x = CUBE.sample(2000, seed=1)
    logs = np.log(post.predict(x).std / whole(post).predict(x).std)
    assert 0 < logs.std() < 0.11
    assert abs(logs.mean()) < 0.03


def test_every_member_is_asked_at_the_runs(post):
    assert_allclose(post.predict(post.X).std, whole(post).predict(post.X).std, rtol=1e-9)


def test_an_error_bar_does_not_depend_on_the_other_points(post, tmp_path):
    x = np.vstack([CUBE.sample(500, seed=1), post.X[:5]])
    stds = post.predict(x).std
    assert_allclose(post.predict(x[-20:]).std[:15], stds[-20:-5], rtol=1e-5)
    post.save(tmp_path / "model.bcm")
    assert_array_equal(bc.load(tmp_path / "model.bcm").predict(x).std, stds)


def test_quantiles_from_the_points_near_them_are_those_from_all(post):
    near = post.quantile([0.01, 0.3, 0.95])
    every = post.quantile([0.01, 0.3, 0.95, 0.999])[:3]  # the last one needs every point
    assert (abs(near.value - every.value) < 0.2 * every.std).all()
    assert_allclose(near.std, every.std, rtol=0.15)


def test_the_gradient_of_many_terms_matches_finite_differences(post):
    x, shifts = 0.1 + 0.8 * CUBE.sample(5, seed=2), 1e-4 * np.eye(6)
    slopes = np.column_stack([(post(x + h) - post(x - h)) / 2e-4 for h in shifts])
    assert_allclose(post.gradient(x), slopes, atol=1e-5)


@pytest.mark.parametrize(("size", "runs"), [(8, 30), (10, 40)])
def test_a_design_shows_a_curvature_that_all_inputs_share(size, runs):
    def humps(x):
        return np.prod(1 + (np.sin(3 * x) - 0.6) / np.arange(1, size + 1), axis=1)

    for seed in range(3):
        error, coverage = scored(fitted(humps, alike(bc.Uniform(0, 1), size), runs, seed), humps)
        assert error < 0.15
        assert coverage > 0.85


def test_held_draws_give_way_to_a_run_on_the_other_side_of_a_jump():
    square = alike(bc.Uniform(0, 1), 2)

    def step(x):
        return (x[:, 0] > 0.6) + 0.3 * x[:, 1]

    post = fitted(step, square, 30)
    for place in 0.58, 0.605, 0.595:
        x = np.array([[place, 0.5]])
        post = post.update(x, step(x), refit=False)
        assert_allclose(post(x), step(x), atol=1e-3)
    test = square.sample(300, seed=9)
    assert holds(post.predict(test), step(test)).mean() > 0.9


def test_a_long_search_holds_its_hyperparameters_and_keeps_every_run():
    def crashing(x):
        return np.where(x[:, 0] > 0.9, np.nan, ((x - 0.3) ** 2).sum(1) + 0.1 * np.sin(5 * x[:, 1]))

    inputs = alike(bc.Uniform(0, 1), 3)
    best = bc.minimize(crashing, inputs, budget=60, initial=40)
    grid = np.c_[np.full(2001, 0.3), np.linspace(0, 1, 2001), np.full(2001, 0.3)]
    assert best.value < crashing(grid).min() + 1e-4
    assert len(best.posterior.X) == 60
