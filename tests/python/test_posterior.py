"""The default fit: identities between its results, and how it takes its arguments."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from simulators import alike, fitted, holds, on_grid, smooth, width

INPUTS = alike(bc.Uniform(-1, 1), 3)
X = INPUTS.sample(20)
Y = smooth(X)
POINTS = INPUTS.sample(50, seed=1)


@pytest.fixture(scope="module")
def post():
    return bc.fit(INPUTS, X, Y)


def test_shapes(post):
    assert isinstance(post.mean().value, float)
    assert isinstance(post.variance().interval()[0], float)
    assert post(POINTS).shape == post.predict(POINTS).std.shape == (50,)
    assert np.ndim(post(POINTS[0])) == np.ndim(post.predict(POINTS[0]).value) == 0
    assert post(POINTS[:0]).shape == post.predict(POINTS[:0]).interval()[0].shape == (0,)
    assert post.sobol().total.interval()[1].shape == (3,)
    assert post.draw(4)(POINTS).shape == (4, 50)
    assert post.draw(4).gradient(POINTS).shape == (4, 50, 3)


def test_the_fast_path_is_the_prediction(post):
    assert_array_equal(post(POINTS), post.predict(POINTS).value)
    assert_allclose(post(X), Y, atol=0.2 * post.leave_one_out().rms)
    assert on_grid(post, 3, 48)[0] == approx(post.mean().value, rel=1e-12)


def test_results_are_immutable(post):
    for array in (post.sobol().total.value, post.X, post.y, post.leave_one_out().residuals):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize("function", [smooth, lambda x: 4 * np.sign(x[:, 0]) + smooth(x)])
def test_draws_agree_with_predictions_and_moments(function):
    post = fitted(function, INPUTS, 25)
    values, prediction = post.draw(3000, seed=1)(POINTS), post.predict(POINTS)
    assert_allclose((values.mean(0) - prediction.value) / prediction.std, 0, atol=0.1)
    assert_allclose(values.std(0), prediction.std, rtol=0.15)
    variances = [on_grid(draw, 3, nodes=16)[1] for draw in post.draw(150)]
    assert np.mean(variances) == approx(post.variance().value, abs=0.3 * post.variance().std)


def test_gradients_match_finite_differences():
    inputs = bc.Inputs({"a": bc.LogNormal(mu=0, sigma=0.3), "b": bc.Uniform(0, 2)})
    post = fitted(lambda x: abs(x[:, 0] - x[:, 1]), inputs, 20)
    x, shifts = inputs.sample(4, seed=1), 1e-5 * np.eye(2)
    for function in (post, post.draw(1)[0]):
        slopes = np.column_stack([(function(x + h) - function(x - h)) / 2e-5 for h in shifts])
        assert_allclose(function.gradient(x), slopes, rtol=1e-5, atol=1e-7)


def test_sampled_indices_are_in_order_in_every_draw():
    post = fitted(lambda x: np.sign(x.sum(1)) + x[:, 0] * x[:, 1], alike(bc.Uniform(-1, 1), 8), 30)
    first, total = post.sobol().first.draws, post.sobol().total.draws
    assert post.diagnostics().directions or post.diagnostics().breaks
    assert ((first >= 0) & (first <= total) & (total <= 1)).all()


def test_indices_add_up_in_every_draw():
    inputs = alike(bc.Uniform(-1, 1), 8)
    sobol = fitted(
        lambda x: np.sign(x.sum(1)) + x[:, 0] * x[:, 1], inputs, 30, transform=False
    ).sobol()
    first, total, pairs = sobol.first.draws, sobol.total.draws, sobol.pairs.draws
    assert ((first >= 0) & (first <= total) & (total <= 1)).all()
    assert (first.sum(1) <= 1 + 1e-12).all()
    assert (total.sum(1) >= 1 - 1e-12).all()
    assert (first + pairs.sum(2) <= total + 1e-12).all()
    assert_allclose(sobol.group("x2").total.draws, total[:, 2], atol=1e-12)
    both = sobol.group("x0", "x3")
    assert_allclose(both.first.draws, first[:, 0] + first[:, 3] + pairs[:, 0, 3], atol=1e-12)
    assert_allclose(both.total.draws, 1 - sobol.group([1, 2, 4, 5, 6, 7]).first.draws, atol=1e-12)
    assert sobol.pairs["x3", "x0"].value == sobol.pairs.value[0, 3]


def test_the_degree_follows_the_evidence():
    post = fitted(lambda x: np.sin(14 * x[:, 0] + 1), alike(bc.Uniform(-1, 1), 1), 60)
    x = np.linspace(-0.95, 0.95, 200)
    assert_allclose(post(x), np.sin(14 * x + 1), atol=1e-4)


def test_what_a_fixed_degree_misses_is_still_variance():
    post = fitted(lambda x: x[:, 0] + 2 * x[:, 1] ** 2, alike(bc.Uniform(-1, 1), 2), 80, degree=1)
    assert holds(post.variance(), 1 / 3 + 16 / 45)
    assert holds(post.sobol().total, np.array([15, 16]) / 31).all()


def test_noise_is_not_variance():
    x = INPUTS.sample(80)
    scatter = np.random.default_rng(1).standard_normal(80)
    y = x[:, 0] + 0.5 * scatter / scatter.std()
    assert holds(bc.fit(INPUTS, x, y).variance(), 1 / 3 + 1 / 4)
    for noise in (0.5, np.full(80, 0.5), "learn"):
        assert holds(bc.fit(INPUTS, x, y, noise=noise).variance(), 1 / 3)
    assert holds(bc.fit(INPUTS, x, y, noise="learn").noise(), 0.5)


def test_a_noisy_run_counts_for_less():
    y, noise = Y.copy(), np.full(20, 1e-3)
    y[4], noise[4] = y[4] + 50, 100
    assert_allclose(bc.fit(INPUTS, X, y, noise=noise)(X), Y, atol=0.1)


def test_repeats_that_disagree_show_noise():
    x = np.tile(X, (3, 1))
    post = bc.fit(INPUTS, x, smooth(x) + 0.1 * np.random.default_rng(0).standard_normal(60))
    assert holds(post.noise(), 0.1, 0.99)
    assert "Repeated runs disagree" in str(post)


def test_update_is_a_fit_of_all_the_runs(post):
    first = bc.fit(INPUTS, X[:15], Y[:15])
    assert first.update(X[15:], Y[15:]).variance().interval() == post.variance().interval()
    assert len(first.X) == 15


def test_update_with_hyperparameters_held(post):
    more = INPUTS.sample(6, seed=5)
    together = post.update(more, smooth(more), refit=False)
    apart = post
    for point in more:
        apart = apart.update(point, smooth(point[None])[0], refit=False)
    # A repeat takes the path that factors afresh.
    afresh = post.update(np.r_[more, X[:1]], np.r_[smooth(more), Y[0]], refit=False)
    for other in (apart, afresh):
        assert_allclose(other.predict(POINTS).std, together.predict(POINTS).std, rtol=1e-3)
    assert width(together.mean()) < width(post.mean())


def test_the_order_of_the_rows_does_not_matter(post):
    assert_allclose(bc.fit(INPUTS, X[::-1], Y[::-1])(POINTS), post(POINTS), atol=1e-5)


def test_data_frames_are_matched_by_name(post):
    frame = pd.DataFrame({"note": "ok", "X2": X[:, 2], "x0": X[:, 0], "x1": X[:, 1], "lift": Y})
    named = bc.fit(INPUTS, frame, frame["lift"])
    assert_array_equal(named(frame), post(X))
    assert (
        named(frame.iloc[3]) == named({"x0": X[3, 0], "x1": X[3, 1], "x2": X[3, 2]}) == post(X[3])
    )
    assert str(named).startswith("lift: 20 runs, 3 inputs")
    with pytest.raises(ValueError, match="no column is named 'x1'"):
        named(frame.drop(columns="x1"))
    with pytest.raises(ValueError, match="different orders"):
        bc.fit(INPUTS, frame, frame["lift"].sort_values())


def test_more_runs_than_the_kernel_can_keep():
    inputs = alike(bc.Uniform(-1, 1), 2)
    x = np.random.default_rng(0).uniform(-1, 1, (3100, 2))
    post = bc.fit(inputs, x, x[:, 0] * x[:, 1] + 0.1 * np.sin(1e4 * x[:, 0]), noise=0.0707)
    assert holds(post.variance(), 1 / 9, 0.999)
    assert width(post.variance()) < 0.005


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": Y[:-1]}, "20 runs but y has 19"),
        ({"y": np.where(np.arange(20) == 3, np.inf, Y)}, "row 3: the output is inf"),
        ({"y": np.full(20, np.nan)}, "20 of 20 failed"),
        ({"y": Y + 1j}, "real numbers"),
        ({"y": ["high"] * 20}, "real numbers"),
        ({"X": np.where(X[5, 1] == X, np.nan, X)}, "row 5: input 'x1' is missing"),
        ({"X": X[:2], "y": Y[:2]}, "at least 3 distinct runs"),
        ({"noise": -1}, "not negative"),
        ({"noise": [0.1, 0.2]}, "2 values for 20 runs"),
        ({"noise": "auto"}, "'learn'"),
        ({"degree": 1.5}, "whole number"),
        ({"degree": 2, "terms": bc.Terms.tensor([1, 1, 1])}, "not both"),
        ({"terms": bc.Terms.tensor([1, 1])}, "for 2 inputs"),
        ({"prior": bc.GaussianPrior()}, "needs a basis"),
        ({"prior": bc.GaussianPrior([0, 0]), "degree": 1}, "for 4 terms"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_arguments(change, cause):
    with pytest.raises(ValueError, match=cause):
        bc.fit(INPUTS, **{"X": X, "y": Y, **change})


def test_the_summary_warns_of_runs_that_miss_the_law():
    x = X * [1, 0.05, 1]
    assert "span only part of the probability of x1" in str(bc.fit(INPUTS, x, smooth(x)))


def test_the_summary_points_at_a_mistyped_output():
    x = INPUTS.sample(50)
    y = smooth(x)
    y[17] *= 10
    assert "other runs predict: row 17." in str(bc.fit(INPUTS, x, y))


@pytest.mark.parametrize("seed", range(3))
def test_shapley_effects_of_three_correlated_inputs_take_every_order(seed):
    laws = {name: bc.Normal(0, std) for name, std in zip("abc", (1, 1, 2), strict=True)}
    inputs = bc.Inputs(laws, correlation={("b", "c"): 0.9})
    x = inputs.sample(20, seed)
    # Alone, b explains 2.8 squared of the pair's 8.6, and c explains 2.9 squared.
    b = (2.8**2 + 8.6 - 2.9**2) / 2
    found = bc.fit(inputs, x, x.sum(1), seed=seed).sobol().shapley
    assert found.value == pytest.approx(np.array([1, b, 8.6 - b]) / 9.6, abs=2e-3)
