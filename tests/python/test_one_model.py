"""Every part works with every kind of knowledge, and all results are of one posterior."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.stats import qmc

import bayeschaos as bc
from shapes import COMBINATIONS, INPUTS, POINTS, SHAPES, fit_with, score, smooth, true_mean
from simulators import alike, fitted, holds, scored, width

SEEDS = range(3)
EQUAL = 1e-3  # errors below this share of the spread count as equal
NORMALS = alike(bc.Normal(0, 1), 2)


@cache
def error_alone(shape):
    return np.median([score(fit_with(shape, (), seed), shape)[0] for seed in SEEDS])


@pytest.mark.parametrize("additions", COMBINATIONS, ids="+".join)
@pytest.mark.parametrize("shape", SHAPES)
def test_true_knowledge_does_no_harm(shape, additions):
    # Beside another addition, outputs are fitted one by one, so more would only take longer.
    multiples = 20 if additions == ("multiples",) else 2
    fits = [fit_with(shape, additions, seed, multiples) for seed in SEEDS]
    errors, held, half = np.transpose([score(post, shape) for post in fits])
    assert np.median(errors) <= 2 * max(error_alone(shape), EQUAL)
    assert half.mean() >= 0.35
    assert all(
        post.diagnostics(0).doubted == ((7,) if shape == "diverged" else ()) for post in fits
    )
    assert held.mean() >= 0.88


@pytest.mark.parametrize("shape", ["ridge", "exponential", "kink"])
def test_a_known_mean_narrows_the_mean(shape):
    x, (mean, error) = INPUTS.sample(20), true_mean(shape)
    known = [bc.observe.mean(mean, std=error)]
    alone, told = (bc.fit(INPUTS, x, SHAPES[shape](x), observations=o) for o in (None, known))
    assert holds(told.mean(), mean, 0.999)
    assert width(told.mean()) < max(0.6 * width(alone.mean()), EQUAL)


def test_a_derivative_is_observed_under_a_warp():
    function, point, step = SHAPES["exponential"], POINTS[:1], 1e-6 * np.eye(5)[0]
    slope = (function(point + step) - function(point - step))[0] / 2e-6
    known = [bc.observe.derivative(point[0], "x0", slope)]
    # Away from the runs it is linearised about a value that is itself uncertain.
    for x, tolerance in (INPUTS.sample(12), 0.2), (np.r_[INPUTS.sample(12), point], 1e-2):
        post = bc.fit(INPUTS, x, function(x), observations=known)
        assert post.diagnostics().scale != "y"
        assert post.gradient(point[0])[0] == approx(slope, rel=tolerance)


@pytest.mark.parametrize("options", [{"degree": 3}, {"prior": bc.Matern()}, {"noise": "learn"}])
def test_a_diverged_run_is_found_under_other_priors(options):
    x = INPUTS.sample(70)
    post = bc.fit(INPUTS, x, smooth(x) + 1000 * (np.arange(70) == 7), **options)
    assert post.diagnostics().doubted == (7,)
    assert scored(post, smooth)[0] < 0.05


@pytest.mark.parametrize("scatter", [0, 0.01])
@pytest.mark.parametrize("row", [3, 20])
def test_a_diverged_run_is_found_beside_repeats_that_disagree(row, scatter):
    x = np.r_[INPUTS.sample(40), INPUTS.sample(40)[:6]]
    y = smooth(x) + scatter * np.random.default_rng(0).standard_normal(46)
    y[row] = 1000
    post = bc.fit(INPUTS, x, y)
    assert post.diagnostics().doubted == (row,)
    assert post.diagnostics().repeats_disagree == (scatter > 0)
    assert scored(post, smooth)[0] < 0.05


@pytest.mark.parametrize("seed", range(6))
def test_no_run_is_doubted_at_a_jump(seed):
    step = fitted(lambda x: np.sign(x[:, 1] - 0.3) + 0.3 * x[:, 0], INPUTS, 60, seed)
    assert step.diagnostics().doubted == ()


def test_a_step_along_a_sum_is_not_taken_for_certain():
    inputs = alike(bc.Uniform(-1, 1), 3)
    for seed in range(4):
        post = fitted(lambda x: 1.0 * (x[:, 0] + x[:, 1] > 0.3), inputs, 30, seed)
        assert post.mean().std > 0.005
        assert abs(post(inputs.sample(500, seed=9)) - 0.5).max() < 1


@pytest.mark.parametrize("row", [0, 1])
def test_repeats_that_agree_exactly_show_up_one_that_diverged(row):
    x = INPUTS.sample(25)[[*range(25), 0, *range(8)]]
    post = bc.fit(INPUTS, x, np.where(np.arange(len(x)) == row, 1000, smooth(x)))
    assert post.diagnostics().doubted == (row,)


def test_a_scarce_output_is_warped_with_the_one_that_it_follows():
    inputs = alike(bc.Uniform(-1, 1), 2)
    few, many, unseen = (inputs.sample(runs, seed=runs) for runs in (5, 20, 100))
    runs = {"fine": (few, 1.3 * lognormal(few)), "coarse": (many, lognormal(many))}
    post = bc.fit(inputs, *bc.stack(inputs, runs), coregional=True)
    assert_allclose(post(unseen)[:, 0], 1.3 * lognormal(unseen), rtol=0.01)


def test_a_learned_ridge_levels_off():
    def function(x):
        return np.tanh(x[:, 0] - 0.6 * x[:, 1])

    assert scored(fitted(function, NORMALS, 25, prior=bc.Ridge(1)), function)[0] < 0.02


def lognormal(x):
    return np.exp(2 * x[:, 0] + 0.1 * x[:, 1])


@pytest.mark.parametrize("seed", range(3))
def test_the_variance_of_a_steep_exponential(seed):
    variance, truth = fitted(lognormal, NORMALS, 30, seed).variance(), np.exp(8.02) - np.exp(4.01)
    assert variance.value == approx(truth, rel=0.1)
    assert holds(variance, truth, 0.99)


def test_a_seventeenth_output_changes_no_tail():
    x = NORMALS.sample(20)
    y = np.column_stack([np.tanh(2 * x[:, 0] + x[:, 1]), np.outer(x[:, 0], range(1, 17))])
    fewer, more = (bc.fit(NORMALS, x, y[:, :count], noise=0.01) for count in (16, 17))
    ends = [post.quantile(0.995)[0].interval()[1] for post in (fewer, more)]
    assert ends[0] == approx(ends[1], rel=0.05)
    assert ends[0] < 2


def test_the_predictor_and_its_draws_meet_the_runs_of_a_peak():
    post = fitted(
        lambda x: np.exp(-3 * np.hypot(*x.T)) + 0.3 * x[:, 0], alike(bc.Uniform(-1, 1), 2), 25
    )
    x = post.inputs.sample(40, seed=1)
    typical = post.predict(x).std.mean()
    assert post.predict(post.X).std.mean() < typical / 3
    assert post.draw(50)(post.X).std(0).mean() < typical / 3


@pytest.mark.parametrize("shape", ["ridge", "exponential", "peak"])
def test_all_results_are_of_one_posterior(shape):
    post = fitted(lambda x: SHAPES[shape](x) + 0.05 * np.sin(9 * x[:, 4]), INPUTS, 30)
    found, draws = post.predict(POINTS[:30]), post.draw(1500)
    values = draws(POINTS[:30])
    assert_allclose((values.mean(0) - found.value) / found.std, 0, atol=0.3)
    assert_allclose(values.std(0), found.std, rtol=0.25)
    assert_allclose(post.predict(bc.linear.value(POINTS[:30])).std, found.std, rtol=0.25)

    points = 2 * qmc.Sobol(len(INPUTS), rng=0).random_base2(15) - 1
    samples = np.array([draw(points) for draw in draws[:150]])
    for estimate, drawn in (
        (post.mean(), samples.mean(1)),
        (post.variance(), samples.var(1)),
        (post.quantile(0.9), np.quantile(samples, 0.9, axis=1)),
    ):
        assert np.median(drawn) == approx(np.median(estimate.draws), abs=0.5 * estimate.std)
        assert np.subtract(*np.quantile(drawn, [0.9, 0.1])) == approx(
            -np.subtract(*estimate.interval(0.8)), rel=0.5
        )

    polynomial = post.polynomial()
    assert np.std(polynomial(POINTS) - post(POINTS)) < 0.2 * found.std.mean()
    assert holds(post.mean(), polynomial.mean())


def test_without_transforms_no_coordinate_changes():
    for function in lognormal, lambda x: np.tanh(x[:, 0] + x[:, 1]):
        found = fitted(function, NORMALS, 30, transform=False).diagnostics()
        assert (found.scale, found.directions, found.limited) == ("y", 0, False)
