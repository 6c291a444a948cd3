import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import bayeschaos as bc
from simulators import alike, fitted, holds, on_grid, scored, smooth

CUBE = alike(bc.Uniform(-1, 1), 3)
LINE = alike(bc.Uniform(-1, 1), 1)
SIX = alike(bc.Uniform(-1, 1), 6)
DIRECTION = np.array([4, -2, 2, 1, 0, 0]) / 5


def ridge(x):
    return np.sin(2 * x @ DIRECTION) + (x @ DIRECTION) ** 2 / 2


def angle(direction):
    return np.degrees(np.arccos(min(1, abs(direction @ DIRECTION))))


def matern_draw(nu, seed):
    """By random Fourier features, whose frequencies are Student's with 2 nu degrees of freedom."""
    random = np.random.default_rng(seed)
    frequencies = 2 * (random.standard_t(2 * nu, 2000) if nu else random.standard_normal(2000))
    phases = random.uniform(0, 2 * np.pi, 2000)
    return lambda x: np.cos(x * frequencies + phases).sum(axis=1)


@pytest.mark.parametrize("nu", [0.5, 1.5, 2.5, None])
def test_intervals_hold_for_functions_of_that_smoothness(nu):
    prior = bc.Matern(nu) if nu else bc.SquaredExponential()
    functions = [matern_draw(nu, seed) for seed in range(8)]
    held = [scored(fitted(f, LINE, 12, k, prior=prior), f)[1] for k, f in enumerate(functions)]
    assert np.mean(held) > 0.88


def test_a_smoother_belief_has_narrower_intervals():
    beliefs = bc.Matern(0.5), bc.Matern(1.5), bc.Matern(2.5), bc.SquaredExponential()
    widths = [fitted(lambda x: np.sin(3 * x[:, 0]), LINE, 12, prior=b).mean().std for b in beliefs]
    assert widths == sorted(widths, reverse=True)


def test_statistics_under_a_chosen_covariance():
    post = fitted(smooth, CUBE, 40, prior=bc.Matern())
    mean, variance, _, total = on_grid(smooth, 3)
    assert holds(post.mean(), mean, 0.99)
    assert post.variance().value == approx(variance, rel=0.02)
    assert_allclose(post.sobol().total.value, total, atol=0.01)


@pytest.mark.parametrize("period", [0.6, None])
def test_a_period_carries_runs_to_where_there_are_none(period):
    def wave(x):
        return np.exp(np.sin(2 * np.pi * x[:, 0] / 0.6))

    x = np.random.default_rng(0).uniform(-1, 0.3, (18, 1))
    error, coverage = scored(bc.fit(LINE, x, wave(x), prior=bc.Periodic({"x0": period})), wave)
    assert error < 0.02
    assert coverage > 0.9


def test_a_prior_mean_leaves_only_the_difference_to_learn():
    post = fitted(smooth, CUBE, 8, prior=bc.PriorMean(lambda x: smooth(x) - 0.2 * x[:, 0] + 3))
    assert scored(post, smooth)[0] < 1e-3
    assert_allclose(pickle.loads(pickle.dumps(post))(post.X), post.y, rtol=1e-4)


def test_active_directions_of_a_known_quadratic():
    # In the standard variables t, the mean of gradient gradient' is diag(9, 4, 0).
    inputs = bc.Inputs({"a": bc.Normal(5, 2), "b": bc.LogNormal(mu=0, sigma=0.5), "c": CUBE["x0"]})
    post = fitted(lambda x: 1.5 * x[:, 0] + (2 * np.log(x[:, 1])) ** 2, inputs, 30)
    found = post.active_directions()
    assert_allclose(found.directions.value, np.eye(3), atol=0.01)
    assert_allclose(found.shares.value, [9 / 13, 4 / 13, 0], atol=0.005)
    assert found.directions[0, "a"].value == approx(1, abs=1e-3)


def test_the_angle_s_interval_holds_the_true_direction():
    held = []
    for seed in range(20):
        found = fitted(lambda x: np.exp(x @ DIRECTION / 2), SIX, 20, seed).active_directions(1)
        held.append(angle(found.directions.value[0]) <= found.angles.interval()[1][0])
    assert np.mean(held) >= 0.9


@pytest.mark.parametrize("directions", [1, DIRECTION, [DIRECTION, [0, 0, 0, 0, 1, 1]]])
def test_a_ridge_needs_few_runs(directions):
    post = fitted(ridge, SIX, 25, prior=bc.Ridge(directions))
    error, coverage = scored(post, ridge)
    assert error < scored(fitted(ridge, SIX, 25, transform=False), ridge)[0] / 50
    assert coverage > 0.9
    assert angle(post.active_directions(1).directions.value[0]) < 0.5
    assert_allclose(pickle.loads(pickle.dumps(post))(post.X), post(post.X))


def test_a_ridge_s_statistics():
    post = fitted(ridge, SIX, 25, prior=bc.Ridge(1))
    mean, variance, first, total = on_grid(lambda x: ridge(np.pad(x, [(0, 0), (0, 2)])), 4, 12)
    assert post.mean().value == approx(mean, abs=1e-3)
    assert post.variance().value == approx(variance, rel=2e-3)
    sobol = post.sobol()
    assert_allclose(sobol.first.value[:4], first, atol=5e-3)
    assert_allclose(sobol.total.value[:4], total, atol=5e-3)
    assert (sobol.first.value - 5e-3 <= sobol.shapley.value).all()
    assert (sobol.shapley.value <= sobol.total.value + 5e-3).all()
    both = first[0] + first[1] + sobol.pairs["x0", "x1"].value
    assert sobol.group("x0", "x1").first.value == approx(both, abs=5e-3)


def test_what_lies_off_the_ridge_is_in_the_error_bars():
    def bent(x):
        return ridge(x) + 0.3 * x[:, 4] * x[:, 5]

    held = [scored(fitted(bent, SIX, 40, k, prior=bc.Ridge(1)), bent)[1] for k in range(10)]
    assert np.mean(held) > 0.9


def test_a_learned_ridge_takes_gradients():
    x = SIX.sample(6)
    slopes = np.outer(2 * np.cos(2 * x @ DIRECTION) + x @ DIRECTION, DIRECTION)
    assert scored(bc.fit(SIX, x, ridge(x), gradients=slopes, prior=bc.Ridge(1)), ridge)[0] < 0.05


@pytest.mark.parametrize(
    ("prior", "cause"),
    [
        (lambda: bc.Matern(2), "nu must be"),
        (lambda: bc.Periodic({"x0": 0.01}), "at most 12"),
        (lambda: bc.Periodic({"z": 1}), "no input 'z'"),
        (lambda: bc.Ridge([1, 2]), "each of the 3 inputs"),
        (lambda: bc.Ridge(4), "from 1 to 3 directions"),
        (lambda: bc.Ridge(2), "at least 11 runs"),
        (lambda: bc.PriorMean(lambda x: x), "prior mean must give"),
        (lambda: smooth, "PriorMean"),
    ],
)
def test_bad_beliefs_are_explained(prior, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(smooth, CUBE, 8, prior=prior())
