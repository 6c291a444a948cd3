"""Small inputs with known answers, each a kind of fault that uncertainty tools have had."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from simulators import (
    ISHIGAMI_FIRST,
    ISHIGAMI_TOTAL,
    ISHIGAMI_VARIANCE,
    alike,
    fitted,
    holds,
    ishigami,
    smooth,
    width,
)

SQUARE = alike(bc.Uniform(0, 1), 2)
LINE = alike(bc.Uniform(-1, 1), 1)


def unit_prior(x, y):
    return bc.fit(LINE, x, y, degree=2, prior=bc.GaussianPrior())


def test_normal_input_far_from_zero():
    def parabola(x):
        z = (x[:, 0] - 2e5) / 50
        return z + z**2

    post = fitted(parabola, alike(bc.Normal(2e5, 50), 1), 20)
    assert post.mean().value == approx(1, rel=1e-6)
    assert post.variance().value == approx(3, rel=1e-5)


def test_narrow_uniform_input_far_from_zero():
    post = fitted(lambda x: x[:, 0] - 1e9, alike(bc.Uniform(1e9, 1e9 + 1), 1), 12)
    assert post.mean().value == approx(1 / 2, rel=1e-6)
    assert post.variance().value == approx(1 / 12, rel=1e-6)


@pytest.mark.parametrize("factor", [1e-6, 1e6])
@pytest.mark.parametrize("noise", [None, 0.05, "learn"])
def test_units_of_the_output_do_not_matter(factor, noise):
    inputs = alike(bc.Uniform(-1, 1), 3)
    plain = fitted(smooth, inputs, 20, noise=noise)
    scaled_noise = noise * factor if isinstance(noise, float) else noise
    scaled = fitted(lambda x: factor * smooth(x), inputs, 20, noise=scaled_noise)
    assert_allclose(scaled.sobol().total.value, plain.sobol().total.value, rtol=1e-6)
    assert_allclose(scaled.sobol().first.interval(), plain.sobol().first.interval(), atol=1e-6)
    assert width(scaled.mean()) == approx(factor * width(plain.mean()), rel=1e-6)
    assert width(scaled.variance()) == approx(factor**2 * width(plain.variance()), rel=1e-6)


@pytest.mark.parametrize(
    "constant", [lambda x: np.full(len(x), 101.3), lambda x: (101.3 + x[:, 0]) - x[:, 0]]
)
def test_constant_output_has_undefined_indices(constant):
    post = fitted(constant, SQUARE, 15)
    assert post.mean().value == approx(101.3, rel=1e-15)
    assert post.variance().value == 0
    assert post.variance().interval() == (0, 0)
    assert np.isnan(post.sobol().first.value).all()
    assert np.isnan(post.sobol().total.interval()).all()
    assert "undefined" in str(post)


def tiny_plane(x):
    return 1e-20 * (x[:, 0] + 2 * x[:, 1])


def test_tiny_output():
    assert_allclose(fitted(tiny_plane, SQUARE, 15).sobol().first.value, [0.2, 0.8], atol=1e-6)


def test_failed_run_is_named_and_left_out():
    x = SQUARE.sample(15)
    y = tiny_plane(x)
    y[7] = np.nan
    with pytest.warns(bc.FailedRunsWarning, match="row 7"):
        post = bc.fit(SQUARE, x, y)
    assert_allclose(post.sobol().first.value, [0.2, 0.8], atol=1e-6)
    assert post.diagnostics().failed == (7,)
    assert "14 runs (1 more failed)" in str(post)
    assert "row 7" in str(post)


@pytest.mark.parametrize(("runs", "tolerance"), [(40, 0.1), (120, 1e-4)])
def test_ishigami(runs, tolerance):
    post = fitted(ishigami, alike(bc.Uniform(-np.pi, np.pi), 3), runs)
    first, total = post.sobol().first, post.sobol().total
    assert post.variance().value == approx(ISHIGAMI_VARIANCE, rel=tolerance)
    assert_allclose(first.value, ISHIGAMI_FIRST, atol=tolerance)
    assert_allclose(total.value, ISHIGAMI_TOTAL, atol=tolerance)
    assert holds(total, ISHIGAMI_TOTAL, 0.99).all()
    assert ((first.draws >= 0) & (first.draws <= total.draws) & (total.draws <= 1)).all()
    assert first.interval()[0][2] == 0


def test_more_exact_runs_than_terms_with_near_repeats():
    x = np.array([-1, 0, 0, 0.5, 1, 1 - 1e-13])
    post = unit_prior(x, 1 + x**2)
    assert post.mean().value == approx(4 / 3, rel=1e-12)
    assert post.variance().value == approx(4 / 45, rel=1e-12)
    std = post.predict(np.r_[x, np.linspace(-1, 1, 101)]).std
    assert ((std >= 0) & (std < 1e-8)).all()


def test_repeats_of_a_deterministic_run_add_nothing():
    x = SQUARE.sample(6)
    once = bc.fit(SQUARE, x, smooth(x))
    often = bc.fit(SQUARE, np.tile(x, (10, 1)), np.tile(smooth(x), 10))
    assert often.mean().interval() == once.mean().interval()
    assert often.variance().interval() == once.variance().interval()
    assert often.diagnostics().distinct_runs == 6


def test_leave_one_out_of_the_unit_prior():
    x = np.array([-1.0, 0, 1])
    left_out = unit_prior(x, x**2).leave_one_out()
    assert_allclose(left_out.residuals, [0.75, 0.25, 0.75], rtol=1e-12)
    assert_allclose(left_out.variances, [7.5, 1.875, 7.5], rtol=1e-12)


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
@pytest.mark.parametrize("x", [[0.1, 0.6], [0.3, 0.3]])
def test_noise_stays_with_its_run(x, order):
    y, noise = np.array([1.0, 3])[order], np.array([0.1, 1])[order]
    mean = bc.fit(LINE, x, y, degree=0, prior=bc.GaussianPrior(), noise=noise).mean()
    assert mean.value == approx(103 / 102, rel=1e-12)
    assert mean.std**2 == approx(1 / 102, rel=1e-12)


def test_one_interaction_among_a_hundred_inputs():
    post = fitted(lambda x: x.sum(1) + x[:, 0] * x[:, 1], alike(bc.Normal(0, 1), 100), 300)
    assert post.variance().value == approx(101, rel=1e-3)
    assert_allclose(post.sobol().first.value, 1 / 101, rtol=1e-2)
    assert_allclose(post.sobol().total.value, np.r_[2, 2, np.ones(98)] / 101, rtol=1e-2)


def test_a_huge_basis_is_refused():
    inputs = alike(bc.Uniform(0, 1), 200)
    x = np.random.default_rng(0).random((50, 200))
    with pytest.raises(ValueError, match="limit of 50000 terms"):
        bc.fit(inputs, x, x.sum(1), degree=3)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (np.transpose, "transposed"),
        (lambda x: np.c_[x, x[:, 0]], "extra column"),
        (lambda x: np.where(np.arange(24).reshape(12, 2) == 9, 7.5, x), "row 4: input 'x1' is 7.5"),
    ],
)
def test_bad_points_are_explained(spoil, cause):
    x = SQUARE.sample(12)
    with pytest.raises(ValueError, match=cause):
        bc.fit(SQUARE, spoil(x), smooth(x))
    post = bc.fit(SQUARE, x, smooth(x))
    for call in (post, post.predict, post.gradient):
        with pytest.raises(ValueError, match=cause):
            call(spoil(x))


@pytest.mark.parametrize("bound", [np.nextafter(np.pi, 4), np.float32(np.pi), 3.142])
def test_rounding_at_a_bound_is_accepted(bound):
    x = np.linspace(-1, 1, 9) * float(bound)
    assert bc.fit(alike(bc.Uniform(-np.pi, np.pi), 1), x, 2 + x).mean().value == approx(2)


def test_seeds():
    x = SQUARE.sample(10)
    before = np.random.get_state()  # noqa: NPY002
    first, again, other = (bc.fit(SQUARE, x, smooth(x), seed=seed) for seed in (0, 0, 1))
    assert_array_equal(first.variance().draws, again.variance().draws)
    assert_array_equal(first.draw(3)(x), again.draw(3)(x))
    assert first.variance().value != other.variance().value
    after = np.random.get_state()  # noqa: NPY002
    assert_array_equal(before[1], after[1])
    assert before[2:] == after[2:]
