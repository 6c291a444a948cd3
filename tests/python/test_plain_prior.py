"""The user's Gaussian prior, against dense formulas in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import bayeschaos as bc
from simulators import alike, holds, smooth

INPUTS = bc.Inputs({"a": bc.Uniform(-1, 1), "b": bc.Normal(0, 1)})
TERMS = bc.Terms.total_degree(2, 3)


def problem(runs, seed):
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((10, 12))
    x = INPUTS.sample(runs, seed=seed)
    return x, smooth(x), rng.uniform(0.05, 0.3, runs), rng.standard_normal(10), root @ root.T


def reference(x, y, noise, mean, covariance):
    design = TERMS.design(INPUTS, x)
    gain = np.linalg.solve(
        design @ covariance @ design.T + np.diag(noise**2), design @ covariance
    ).T
    return mean + gain @ (y - design @ mean), covariance - gain @ design @ covariance


def fit(x, y, noise, mean, covariance):
    prior = bc.GaussianPrior(mean, covariance=covariance)
    return bc.fit(INPUTS, x, y, terms=TERMS, prior=prior, noise=noise)


@pytest.mark.parametrize("runs", [1, 3, 10, 30])
@pytest.mark.parametrize("seed", range(3))
def test_moments_and_predictions(runs, seed):
    post, (m, s) = fit(*problem(runs, seed)), reference(*problem(runs, seed))
    assert (post.mean().value, post.mean().std ** 2) == approx((m[0], s[0, 0]))
    assert post.mean().interval(0.9)[1] == approx(m[0] + 1.6448536269514722 * s[0, 0] ** 0.5)
    points = INPUTS.sample(7, seed=9)
    design = TERMS.design(INPUTS, points)
    assert_allclose(post.predict(points).value, design @ m, rtol=1e-8)
    assert_allclose(post.predict(points).std ** 2, np.diag(design @ s @ design.T), rtol=1e-7)
    m, s = m[1:], s[1:, 1:]
    variance = post.variance()
    assert variance.value == approx(m @ m + np.trace(s))
    assert variance.std**2 == approx(2 * np.trace(s @ s) + 4 * m @ s @ m)
    assert variance.draws.mean() == approx(variance.value, abs=0.12 * variance.std)


def test_indices_match_draws_from_the_dense_posterior():
    post, (m, s) = fit(*problem(8, 0)), reference(*problem(8, 0))
    squares = np.random.default_rng(0).multivariate_normal(m, s, 50_000)[:, 1:] ** 2
    involved = TERMS.degrees[1:] > 0
    total = squares @ involved / squares.sum(1, keepdims=True)
    assert_allclose(post.sobol().total.value, total.mean(0), atol=0.02)
    assert_allclose(post.sobol().total.std, total.std(0), rtol=0.1)


@pytest.mark.parametrize("runs", [6, 25])
def test_leave_one_out_matches_refits(runs):
    x, y, noise, *prior = problem(runs, 1)
    x[1] = x[0]
    left_out = fit(x, y, noise, *prior).leave_one_out()
    for k in range(runs):
        rest = (x != x[k]).any(1)
        prediction = fit(x[rest], y[rest], noise[rest], *prior).predict(x[k])
        assert left_out.residuals[k] == approx(y[k] - prediction.value)
        assert left_out.variances[k] == approx(prediction.std**2 + noise[k] ** 2)


@pytest.mark.parametrize("split", [2, 12])
def test_update_equals_the_whole_fit(split):
    x, y, noise, *prior = problem(15, 2)
    first = fit(x[:split], y[:split], noise[:split], *prior)
    updated, whole = (
        first.update(x[split:], y[split:], noise=noise[split:]),
        fit(x, y, noise, *prior),
    )
    assert updated.variance().value == approx(whole.variance().value)
    assert_allclose(updated.predict(x).std, whole.predict(x).std, rtol=1e-7)
    with pytest.raises(ValueError, match="give the new runs' noise"):
        first.update(x[split:], y[split:])


def test_a_vague_prior_gives_least_squares():
    x, y, *_ = problem(30, 0)
    post = bc.fit(INPUTS, x, y, degree=3, prior=bc.GaussianPrior(std=1e8), noise=0.01)
    design = TERMS.design(INPUTS, x)
    assert post.mean().value == approx(np.linalg.lstsq(design, y)[0][0])
    assert post.mean().std == approx(0.01 * np.linalg.inv(design.T @ design)[0, 0] ** 0.5)


def test_intervals_hold_for_functions_from_the_prior():
    rng, hits = np.random.default_rng(0), []
    for seed in range(200):
        alpha, x = rng.standard_normal(10), INPUTS.sample(6, seed=seed)
        y = TERMS.design(INPUTS, x) @ alpha + 0.1 * rng.standard_normal(6)
        post = bc.fit(INPUTS, x, y, terms=TERMS, prior=bc.GaussianPrior(), noise=0.1)
        variance = alpha[1:] @ alpha[1:]
        total = alpha**2 @ (TERMS.degrees[:, 0] > 0) / variance
        estimates = (post.mean(), post.variance(), post.sobol().total["a"])
        hits.append(
            [holds(e, t, 0.8) for e, t in zip(estimates, (alpha[0], variance, total), strict=True)]
        )
    assert_allclose(np.mean(hits, 0), 0.8, atol=0.08)


def test_noise_can_be_learned():
    x = INPUTS.sample(80)
    y = 1 + x[:, 0] * x[:, 1] + 0.2 * np.random.default_rng(0).standard_normal(80)
    noise = bc.fit(INPUTS, x, y, degree=2, prior=bc.GaussianPrior(), noise="learn").noise()
    assert holds(noise, 0.2)
    assert noise.std == approx(0.2 / np.sqrt(2 * 74), rel=0.4)


def test_exact_runs_outside_the_basis_are_refused():
    x = np.linspace(-1, 1, 9)
    with pytest.raises(ValueError, match="no polynomial of this basis"):
        bc.fit(alike(bc.Uniform(-1, 1), 1), x, np.exp(x), degree=2, prior=bc.GaussianPrior())


def test_a_prior_of_the_wrong_size_is_named():
    square = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Uniform(0, 1)})
    x = square.sample(30)
    y = 1e4 * (1 + x[:, 0] + x[:, 1] ** 2)
    for std, named in (1, True), (1e4, False):
        post = bc.fit(square, x, y, degree=2, prior=bc.GaussianPrior(0, std), noise="learn")
        assert ("If you gave a prior" in str(post)) == named
