import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from bayeschaos import linear
from simulators import alike, fitted, holds, scored

NORMALS = alike(bc.Normal(0, 1), 3)
SLOPES = np.array([0.7, 0.4, 0.2])
GROWTH = np.exp(SLOPES**2)


def skewed(x):
    return np.exp(x @ SLOPES)


@pytest.fixture(scope="module")
def post():
    return fitted(skewed, NORMALS, 20)


def test_statistics_are_those_of_the_output_itself(post):
    assert post.diagnostics().scale == "log(y)"
    assert "fitted as log(y)" in str(post)
    whole = GROWTH.prod()
    assert post.mean().value == approx(np.sqrt(whole), rel=1e-3)
    assert post.variance().value == approx(whole * (whole - 1), rel=0.02)
    assert_allclose(post.sobol().first.value, (GROWTH - 1) / (whole - 1), atol=0.02)
    assert_allclose(post.sobol().total.value, whole * (1 - 1 / GROWTH) / (whole - 1), atol=0.02)
    assert holds(post.quantile(0.99), np.exp(2.326348 * np.linalg.norm(SLOPES)), 0.999)
    assert post.quantile(0.99).std < 0.05


def test_every_way_of_asking_agrees(post):
    x = NORMALS.sample(5, seed=3)
    for values in (
        post(x),
        post.predict(x).value,
        post.draw(1)(x)[0],
        post.predict(linear.value(x)).value,
    ):
        assert_allclose(values, skewed(x), rtol=1e-4)
    assert_allclose(post.gradient(x), np.outer(skewed(x), SLOPES), rtol=1e-4)
    bend = post.predict(linear.derivative(x, "x0", "x0", "x1"))
    assert_allclose(bend.value, 0.196 * skewed(x), rtol=1e-3)
    assert holds(post.predict(linear.mean({"x0": 1})), np.exp(0.8), 0.999)
    assert abs(post.leave_one_out().residuals).max() < 1e-3
    found = post.predict(x)
    assert_array_equal(pickle.loads(pickle.dumps(found)).interval(), found.interval())


@pytest.mark.parametrize(
    "shape", [lambda y: -y, lambda y: 300 + y, lambda y: 5 - y, lambda y: 1 / (4 + np.log(y))]
)
def test_signs_shifts_and_powers(shape):
    def function(x):
        return shape(skewed(x))

    cube = alike(bc.Uniform(-2, 2), 3)
    ours, plain = (scored(fitted(function, cube, 20, transform=t), function) for t in (True, False))
    assert ours[0] < plain[0] / 10


def test_a_polynomial_stays_on_its_own_scale():
    post = fitted(lambda x: 5 + x[:, 0] * x[:, 1] + x[:, 2] ** 2, alike(bc.Uniform(-1, 1), 3), 20)
    assert post.diagnostics().scale == "y"
    assert post.variance().value == approx(1 / 9 + 4 / 45, rel=1e-6)


def test_the_unit_changes_nothing(post):
    scaled = fitted(lambda x: 1e-6 * skewed(x), NORMALS, 20)
    assert_allclose(scaled.sobol().total.interval(), post.sobol().total.interval(), rtol=1e-3)


def test_gradients_levels_and_updates_keep_the_scale(post):
    x = NORMALS.sample(4, seed=3)
    sloped = bc.fit(NORMALS, x, skewed(x), gradients=np.outer(skewed(x), SLOPES))
    higher = bc.fit(NORMALS, x, 2 * skewed(x), prior=post)
    assert scored(sloped, skewed)[0] < 0.01
    assert holds(higher.mean(), 2 * np.sqrt(GROWTH.prod()), 0.999)
    assert post.update(x, skewed(x), refit=False).diagnostics().scale == "log(y)"
    assert post.update(x[0], -1.0, refit=False).std().value < 10


def test_a_fixed_basis_keeps_the_output_s_own_scale():
    assert fitted(skewed, NORMALS, 20, degree=3).diagnostics().scale == "y"


def test_noise_that_grows_with_the_output_is_learned_on_its_scale():
    x = NORMALS.sample(60)
    y = skewed(x) * np.exp(0.05 * np.random.default_rng(0).standard_normal(60))
    post = bc.fit(NORMALS, x, y, noise="learn")
    assert post.diagnostics().scale != "y"
    assert holds(post.noise(x), 0.05 * skewed(x)).mean() > 0.85
    assert holds(post.variance(), GROWTH.prod() * (GROWTH.prod() - 1), 0.99)


def wide_field(outputs):
    inputs = alike(bc.Uniform(0, 1), 30)
    x, t = inputs.sample(45), np.linspace(1, 2, outputs)
    return inputs, x, np.outer(3 * x[:, 0] + x[:, 1], t) + 0.01 * np.outer(x[:, 2] ** 2, np.sin(t))


def test_ten_thousand_outputs_of_thirty_inputs_have_a_summary():
    post = bc.fit(*wide_field(10_000))
    assert "10000 outputs: 45 runs, 30 inputs" in str(post)
    assert post.sobol().aggregated.first.value[:2] == pytest.approx([0.9, 0.1], abs=0.01)
    t = np.linspace(1, 2, 10_000)
    assert post.variance().value == pytest.approx(10 / 12 * t**2, rel=0.01)
    assert post.mean().value == pytest.approx(2 * t + 0.01 * np.sin(t) / 3, rel=1e-3)
    with pytest.raises(ValueError, match="ask for the aggregated ones"):
        post.sobol().total  # noqa: B018


@pytest.mark.parametrize("transform", [False, True], ids=["group", "field"])
def test_summed_indices_are_those_of_the_outputs_one_by_one(transform):
    """Repeating each output 300 times changes no share, but takes the field past the limit."""
    inputs, x, y = wide_field(20)
    y += np.outer(np.abs(x[:, 3:6].sum(1) - 1.5), np.arange(20) / 10)
    many = bc.fit(inputs, x, np.repeat(y, 300, axis=1), transform=transform)
    if transform:
        few = many.derive(lambda outputs: outputs[:, ::300])
    else:
        few = bc.fit(inputs, x, np.repeat(y, 15, axis=1), transform=False)
    assert few.sobol()._within_limit
    assert not many.sobol()._within_limit
    for ask in (
        (lambda p: p.sobol().aggregated.total),
        (lambda p: p.variance()[:: len(p.outputs) // 20]),
    ):
        a, b = ask(few), ask(many)
        # A field's are sampled, each on points of its own.
        assert (abs(a.value - b.value) < (2 if transform else 0.3) * a.std + 1e-4).all()
        assert b.std == pytest.approx(a.std, rel=0.5, abs=2e-3)
