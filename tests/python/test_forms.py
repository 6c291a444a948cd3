"""What the default fit chooses by itself: directions, few terms, limits and doubts."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from simulators import alike, fitted, holds, on_grid, scored, smooth, width

CUBE, EIGHT = alike(bc.Uniform(-1, 1), 3), alike(bc.Uniform(-1, 1), 8)
NORMALS = alike(bc.Normal(0, 1), 3)
WEIGHTS = np.cos(np.arange(8)) / 1.5


def wave(x):
    return np.cos(x @ WEIGHTS + 0.5)


def levelling(x):
    return np.tanh(1.5 * x[:, 0]) + 0.3 * x[:, 1]


@pytest.fixture(scope="module")
def along():
    return fitted(wave, EIGHT, 45)


def test_a_ridge_is_found_and_its_statistics_hold(along):
    assert along.diagnostics().directions == 1
    assert scored(along, wave)[0] < scored(fitted(wave, EIGHT, 45, transform=False), wave)[0] / 50
    mean = np.cos(0.5) * np.prod(np.sinc(WEIGHTS / np.pi))
    variance = (1 + np.cos(1) * np.prod(np.sinc(2 * WEIGHTS / np.pi))) / 2 - mean**2
    assert holds(along.mean(), mean, 0.99)
    assert holds(along.variance(), variance, 0.99)
    assert width(along.variance()) < 0.01 * variance


def test_two_directions_that_interact():
    def twisted(x):
        return np.cos(x @ WEIGHTS) * (x @ WEIGHTS[::-1]) + x @ WEIGHTS

    post = fitted(twisted, EIGHT, 80)
    assert post.diagnostics().directions == 2
    assert scored(post, twisted)[0] < 0.01


def test_no_ridge_is_invented():
    assert [fitted(smooth, CUBE, 40, seed).diagnostics().directions for seed in range(4)] == [0] * 4


def test_all_else_works_along_a_ridge(along):
    x = along.suggest(3)
    for refit in True, False:
        assert scored(along.update(x, wave(x), refit=refit), wave)[0] < 0.01
    assert_array_equal(pickle.loads(pickle.dumps(along))(x), along(x))
    assert len(along.coefficients()) > 8
    assert along.minimum(average_over="x7").value < 0
    few = EIGHT.sample(12, seed=3)
    slopes = -2 * np.outer(np.sin(few @ WEIGHTS + 0.5), WEIGHTS)
    costly = bc.fit(EIGHT, few, 2 * wave(few) + 1, prior=along, gradients=slopes)
    assert scored(costly, lambda x: 2 * wave(x) + 1)[0] < 0.02
    narrower = {**EIGHT, "x0": bc.Uniform(-0.5, 0.5)}
    assert np.isfinite(bc.fit(narrower, few / 2, wave(few / 2), prior=along).mean().std)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("law", [bc.Uniform(0, 2), bc.Normal(1, 3)])
def test_a_sparse_polynomial_is_recovered_to_rounding(law, seed):
    inputs, random = alike(law, 8), np.random.default_rng(seed)
    degrees = bc.Terms.total_degree(8, 4).degrees
    terms = bc.Terms(degrees[[0, *1 + random.choice(len(degrees) - 1, 6, replace=False)]])
    coefficients = random.normal(size=7)
    post = fitted(lambda x: terms.design(inputs, x) @ coefficients, inputs, 90, seed)
    assert post.mean().value == approx(coefficients[0], abs=1e-10)
    assert post.variance().value == approx((coefficients[1:] ** 2).sum(), rel=1e-6)
    assert len(post.coefficients()) == 7


def test_a_dense_polynomial_needs_few_more_runs_than_terms():
    def plane(x):
        return x @ np.arange(1, 9)

    assert scored(fitted(plane, EIGHT, 13), plane)[0] < 1e-11


def test_a_sparse_polynomial_with_a_remainder():
    def nearly(x):
        return x[:, 0] * x[:, 3] * x[:, 5] + x[:, 2] * x[:, 7] + 0.01 * np.sin(99 * x.sum(1))

    errors, coverages = np.transpose(
        [scored(fitted(nearly, EIGHT, 50, k), nearly) for k in range(5)]
    )
    assert np.median(errors) < 0.03
    assert coverages.mean() > 0.9


@pytest.mark.parametrize("runs", [25, 50, 100])
def test_an_output_that_levels_off_does_not_explode(runs):
    post = fitted(levelling, NORMALS, runs)
    nodes, weights = np.polynomial.hermite_e.hermegauss(200)
    variance = np.average(np.tanh(1.5 * nodes) ** 2, weights=weights) + 0.09
    assert post.diagnostics().limited
    assert scored(post, levelling)[0] < 0.15
    assert post.variance().value == approx(variance, rel=0.05)
    assert holds(post.variance(), variance, 0.99)
    far = np.array([[4.5, 0, 0]])
    assert post.update(far, levelling(far), refit=False)(far) == approx(1, abs=0.05)


@pytest.mark.parametrize("value", [1e30, 1e4, -9, 0])
def test_a_diverged_run_is_named_and_widens_the_intervals(value):
    x = CUBE.sample(40)
    y = smooth(x) + 2
    y[7] = value
    post = bc.fit(CUBE, x, y)
    mean, variance, _, total = on_grid(smooth, 3)
    assert post.diagnostics().doubted == (7,)
    assert "predict: row 7" in str(post)
    assert holds(post.mean(), mean + 2)
    assert holds(post.mean(), (39 * (mean + 2) + value) / 40, 0.99)
    assert holds(post.variance(), variance, 0.99)
    assert holds(post.sobol().total, total, 0.99).all()
    assert_allclose(post(x), smooth(x) + 2, atol=0.05)
    assert abs(post.suggest(1) - x[7]).max() < 0.05


@pytest.mark.parametrize("shape", [np.abs, np.sign])
def test_a_kink_or_a_jump_is_pointed_at(shape):
    post = fitted(lambda x: shape(x[:, 1] - 0.3) + 0.3 * x[:, 0], CUBE, 60)
    assert post.diagnostics().rough == ("x1",)
    assert post.diagnostics().breaks[0].point["x1"] == approx(0.3, abs=0.1)
    assert fitted(smooth, CUBE, 60).diagnostics().rough == ()


def test_a_large_table():
    x = np.random.default_rng(0).uniform(-1, 1, (30_000, 3))
    post = bc.fit(
        CUBE, x, smooth(x) + np.random.default_rng(1).normal(0, 0.1, len(x)), noise="learn"
    )
    error, coverage = scored(post, smooth)
    assert error < 0.01
    assert coverage > 0.85
    assert post.noise().value == approx(0.1, rel=0.05)
    assert post.leave_one_out().coverage() == approx(0.95, abs=0.015)


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="the limit is 200000"):
        bc.fit(CUBE, np.zeros((200_001, 3)), np.zeros(200_001))


def growing(x):
    return np.exp(x @ [0.7, -0.6, 0.4])


def test_several_diverged_runs():
    x = CUBE.sample(40)
    y = smooth(x)
    y[[3, 7, 20]] = -999, 1e6, 1e6
    post = bc.fit(CUBE, x, y)
    assert post.diagnostics().doubted == (3, 7, 20)
    assert holds(post.mean(), on_grid(smooth, 3)[0])
    assert post.mean().interval()[1] < 1e6
    assert "of 37 inside" in str(post)
    # Spikes are rare, so they leave the bulk alone.
    bulk = np.quantile(smooth(CUBE.sample(20_000)), 0.7)
    assert post.quantile(0.7).value == approx(bulk, abs=0.05)
    assert post.minimum().value > -10
    assert "may have diverged" in str(post.minimum())
    assert pickle.loads(pickle.dumps(post)).diagnostics().doubted == (3, 7, 20)
    costly = bc.fit(CUBE, x[:12], 2 * smooth(x[:12]), prior=post)
    assert scored(costly, lambda x: 2 * smooth(x))[0] < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_a_zero_does_not_rule_out_the_logarithm(seed):
    x = NORMALS.sample(40, seed)
    y = growing(x)
    y[7] = 0
    post = bc.fit(NORMALS, x, y)
    assert (post.diagnostics().doubted, post.diagnostics().scale) == ((7,), "log(y)")
    assert holds(post.mean(), np.exp(1.01 / 2))


UNSEEN_TAIL = pytest.mark.xfail(strict=True, reason="no scale makes it simple; see docs/limits.md")


@pytest.mark.parametrize(
    ("rate", "other"), [(1, 1), (2, 0), pytest.param(2, 1, marks=UNSEEN_TAIL), (2.5, 0)]
)
def test_steep_growth_in_one_input_is_not_held_level(rate, other):
    post = fitted(lambda x: np.exp(rate * x[:, 0]) + other * x[:, 1], NORMALS, 30)
    assert holds(post.mean(), np.exp(rate**2 / 2), 0.99)
    assert holds(post.variance(), np.exp(rate**2) * np.expm1(rate**2) + other, 0.99)


def test_a_warp_does_not_inflate_a_bounded_output():
    inputs = alike(bc.Normal(0, 1), 4)
    x = inputs.sample(40)
    for seed in range(3):
        post = bc.fit(inputs, x, np.tanh(x @ [1, -1.2, 0.8, 0.96]), seed=seed)
        assert post.variance().value == approx(0.635, abs=0.05)


def test_a_skewed_cheaper_model_passes_its_tail_up():
    x = NORMALS.sample(40)
    low = bc.fit(NORMALS, x, growing(x))
    post = bc.fit(
        NORMALS, x[:12], growing(x[:12]) - 1 + 0.1 * x[:12, 0], prior=low, transform=False
    )
    mean = np.exp(1.01 / 2)
    assert holds(post.variance(), mean**2 * np.expm1(1.01) + 0.01 + 0.14 * mean)


def test_a_long_tail_does_not_blur_the_density():
    post = fitted(lambda x: growing(x) ** 2, NORMALS, 25)
    assert_allclose(post.density([-1, 1]).value, [0, 0.2], atol=0.03)


def test_a_run_next_to_a_spike_bears_it_out():
    x = CUBE.sample(40)
    y = smooth(x) + 1e6 * (np.arange(40) == 7)
    post = bc.fit(CUBE, x, y)
    beside = post.suggest(1)
    post = post.update(beside, smooth(beside) + 1e6)
    assert post.diagnostics().doubted == ()
    assert post.mean().value < 1e6
