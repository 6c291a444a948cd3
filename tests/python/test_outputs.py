"""A few outputs, and fields."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from simulators import alike, fitted, holds, smooth

INPUTS = alike(bc.Uniform(-1, 1), 3)
X, POINTS = INPUTS.sample(30), INPUTS.sample(40, seed=1)
PLACES = np.linspace(0, 1, 60)


def wave(x):
    """Its first output is constant."""
    return 2 + PLACES * np.sin(3 * PLACES + x[:, :1]) * (1 + 0.3 * x[:, 1:2]) + PLACES**2 * x[:, 2:]


@pytest.fixture(scope="module")
def field():
    return fitted(wave, INPUTS, 30)


def test_a_few_outputs_are_each_fitted_as_if_alone():
    y = pd.DataFrame({"lift": smooth(X), "step": 1e6 * np.sign(X[:, 1]), "flat": 3.0})
    y.loc[4, "step"] = np.nan
    with pytest.warns(bc.FailedRunsWarning):
        post = bc.fit(INPUTS, X, y)
    assert_array_equal(post(POINTS)[:, 0], bc.fit(INPUTS, X, y["lift"])(POINTS))
    assert (post.diagnostics("lift").failed, post.diagnostics("step").failed) == ((), (4,))
    assert post.sobol().total.shape == (3, 3)
    assert post.sobol().total["step", "x1"].value > 0.9
    assert np.isnan(post.sobol().first["flat"].value).all()
    assert post.sobol().aggregated.total["x1"].value > 0.9
    more = pd.DataFrame({"flat": [3.0], "step": [1e6], "lift": smooth(POINTS[:1])})
    assert post.update(POINTS[:1], more, refit=False).y[-1].tolist() == [more["lift"][0], 1e6, 3]


def test_a_field(field):
    nodes, weights = bc.quadrature.tensor(INPUTS, 12)
    mean = weights @ wave(nodes)
    assert holds(field.mean(), mean)[1:].mean() > 0.85
    assert holds(field.variance(), weights @ (wave(nodes) - mean) ** 2)[1:].mean() > 0.85
    assert holds(field.predict(POINTS), wave(POINTS)).mean() > 0.9
    assert_allclose(field(POINTS), wave(POINTS), atol=0.01)
    assert (field.mean().interval()[0][0], field.variance().value[0]) == (2, 0)
    assert np.isnan(field.sobol().total.value[0]).all()
    assert field.gradient(POINTS).shape == (40, 60, 3)
    assert field.quantile([0.1, 0.9]).shape == (2, 60)
    assert_allclose(
        field.quantile(0.9).value, np.quantile(wave(INPUTS.sample(50_000)), 0.9, 0), atol=0.01
    )


def test_aggregated_indices_weigh_outputs_by_their_variance(field):
    variances, total = field.variance().draws[:, 1:], field.sobol().total.draws[:, 1:]
    expected = np.einsum("dq,dqi->di", variances, total) / variances.sum(1, keepdims=True)
    assert_allclose(field.sobol().aggregated.total.draws, expected)


def test_a_field_keeps_the_covariance_between_outputs():
    # Every output is a mixture of two, so each draw must be one too.
    mixing = np.random.default_rng(0).standard_normal((2, 25))
    post = bc.fit(INPUTS, X, np.c_[smooth(X), abs(X[:, 1])] @ mixing)
    draws, covariance = post.draw(2000)(POINTS[0]), post.predict_covariance(POINTS[0])
    assert_allclose(draws @ np.linalg.pinv(mixing) @ mixing, draws, atol=1e-9)
    assert_allclose(np.cov(draws.T), covariance, atol=0.2 * covariance.max())
    assert_allclose(np.diag(covariance), post.predict(POINTS[0]).std ** 2)


def test_a_field_can_be_updated(field):
    for refit in (True, False):
        updated = field.update(POINTS, wave(POINTS), refit=refit)
        assert updated.predict(POINTS).std.mean() < field.predict(POINTS).std.mean()
        assert_allclose(updated(POINTS), wave(POINTS), atol=1e-3)


def test_a_noisy_field():
    y = wave(X) + 0.05 * np.random.default_rng(0).standard_normal((30, 60))
    noise = bc.fit(INPUTS, X, y, noise="learn").noise()
    assert np.median(noise.value) == approx(0.05, rel=0.3)
    with pytest.raises(ValueError, match="learn the noise"):
        bc.fit(INPUTS, X, np.tile(y, 4), noise=0.05)


@pytest.mark.parametrize("std", [0.002, 0.11 - 0.1 * PLACES], ids=["small", "falling"])
def test_a_fields_noise_does_not_follow_its_signal(std):
    held = []
    for seed in range(10):
        y = wave(X) + std * np.random.default_rng(seed).standard_normal((30, 60))
        held.append(holds(bc.fit(INPUTS, X, y, noise="learn", seed=seed).noise(), std))
    assert np.mean(held) >= 0.9


def test_the_summary_of_a_field_counts_failed_runs():
    y = wave(X)
    y[[3, 8]] = np.nan
    with pytest.warns(bc.FailedRunsWarning):
        text = str(bc.fit(INPUTS, X, y))
    assert "60 outputs: 28 runs (2 more failed)" in text
    assert "rows 3, 8" in text
    y[:, 5] = np.nan
    with pytest.raises(ValueError, match="output 'y5' has no value"):
        bc.fit(INPUTS, X, y)
    assert "share of the summed variances" in text
