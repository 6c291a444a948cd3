import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import bayeschaos as bc
from simulators import alike, fitted, holds, on_grid, scored, smooth, smooth_gradient

CUBE = alike(bc.Uniform(-1, 1), 3)
LINE = alike(bc.Uniform(-1, 1), 1)


def cheap(x):
    return 0.8 * smooth(x) + 0.3 * np.sin(x[:, 1]) + 2


@pytest.fixture(scope="module")
def low():
    return fitted(cheap, CUBE, 50, seed=100)


@pytest.mark.parametrize("seed", range(5))
def test_zero_differences_at_two_runs_do_not_prove_the_models_equal(seed):
    exact = fitted(lambda x: x[:, 0], LINE, 12)
    high = bc.fit(LINE, [-1, 1], [-1, 1], prior=exact, seed=seed)
    assert holds(high.mean(), 2 / 3)


def test_a_good_cheap_model_helps_and_the_summary_says_so(low):
    high, alone = (fitted(smooth, CUBE, 10, prior=prior) for prior in (low, None))
    assert scored(high, smooth)[0] < scored(alone, smooth)[0] / 10
    check = high.cheaper()
    assert check.scale.value == approx(1.25, rel=0.02)
    assert check.error < check.error_alone / 10
    assert not check.contradicted
    assert "it helped" in str(high)
    assert alone.cheaper() is None


def test_intervals_hold_when_the_cheap_model_is_itself_unsure():
    mean, variance, _, total = on_grid(smooth, 3)
    held = []
    for seed in range(20):
        high = fitted(smooth, CUBE, 8, seed, prior=fitted(cheap, CUBE, 16, seed + 50))
        statistics = (high.mean(), mean), (high.variance(), variance), (high.sobol().total, total)
        held.append([scored(high, smooth)[1], *(holds(*pair).mean() for pair in statistics)])
    assert (np.mean(held, axis=0) >= 0.9).all()


def test_a_useless_model_does_little_harm_and_is_named():
    useless = fitted(lambda x: np.cos(3 * x[:, 0] * x[:, 2]) + x[:, 1] ** 2, CUBE, 60)
    ratios, held = [], []
    for seed in range(10):
        high = fitted(smooth, CUBE, 14, seed, prior=useless)
        error, coverage = scored(high, smooth)
        ratios.append(error / scored(fitted(smooth, CUBE, 14, seed), smooth)[0])
        held.append(coverage)
    assert np.exp(np.mean(np.log(ratios))) < 1.2
    assert np.mean(held) > 0.9
    assert "contradict" in str(high)


@pytest.mark.parametrize("factor", [1e-6, -1, 1e4])
def test_the_cheap_model_may_have_other_units(factor):
    other = fitted(lambda x: factor * cheap(x), CUBE, 50)
    high = fitted(smooth, CUBE, 10, prior=other)
    assert high.cheaper().scale.value == approx(1.25 / factor, rel=0.02)
    assert high.cheaper().contradicted == (factor < 0)


def test_three_levels(low):
    middle = fitted(lambda x: smooth(x) + 0.1 * x[:, 2], CUBE, 14, seed=1, prior=low)
    error, coverage = scored(fitted(smooth, CUBE, 7, prior=middle), smooth)
    assert error < 0.01
    assert coverage > 0.9


def test_the_unchanged_chain_is_the_pooled_fit():
    x, noise = np.array([-0.9, -0.4, 0.1, 0.5, 0.8, 0.3]), np.array([0.2] * 5 + [0.01])
    y, plain = x**3 + [0, 0, 0, 0, 0, 0.1], {"degree": 3, "prior": bc.GaussianPrior(0, 1)}
    first = bc.fit(LINE, x[:5], y[:5], noise=0.2, **plain)
    chained = bc.fit(LINE, x[5:], y[5:], noise=0.01, prior=bc.Cheaper(first, discrepancy=False))
    pooled = bc.fit(LINE, x, y, noise=noise, **plain)
    for ask in (lambda post: post.predict(x / 2), bc.Posterior.mean, bc.Posterior.variance):
        assert_allclose(ask(chained).value, ask(pooled).value, rtol=1e-8)
        assert_allclose(ask(chained).std, ask(pooled).std, rtol=1e-6)
    assert not chained.cheaper().contradicted
    far = bc.fit(LINE, [0.3], [5.0], noise=0.01, prior=bc.Cheaper(first, discrepancy=False))
    assert "contradict" in str(far)


@pytest.mark.parametrize("law", [bc.Uniform(-1, 1), bc.Uniform(-1.5, 1.2)])
def test_a_subset_of_the_inputs_by_name(law):
    two = bc.Inputs({"x2": law, "x0": bc.Uniform(-1, 1)})
    part = fitted(lambda x: np.sin(2 * x[:, 0]) + np.exp(0.8 * x[:, 1]), two, 40)

    def whole(x):
        return np.sin(2 * x[:, 2]) + np.exp(0.8 * x[:, 0]) + 0.4 * x[:, 1]

    high = fitted(whole, CUBE, 9, prior=part)
    assert scored(high, whole)[0] < 1e-3
    assert_allclose(high.sobol().total.value, on_grid(whole, 3)[3], atol=2e-3)


def test_a_subspace():
    weights = np.array([0.5, 0.3, -0.2])
    along = fitted(lambda z: np.sin(4 * z[:, 0]), LINE, 20)

    def whole(x):
        return 2 * np.sin(4 * x @ weights) + 0.2 * x[:, 0]

    high = fitted(whole, CUBE, 9, prior=bc.Cheaper(along, subspace=weights))
    assert scored(high, whole)[0] < 1e-3
    mean, variance, first, _ = on_grid(whole, 3)
    assert high.mean().value == approx(mean, abs=1e-3)
    assert high.variance().value == approx(variance, rel=2e-3)
    assert_allclose(high.sobol().first.value, first, atol=3e-3)
    assert_allclose(
        high.gradient([0.1, 0.2, 0.3]), 8 * np.cos(0.2) * weights + [0.2, 0, 0], rtol=1e-2
    )
    assert high.polynomial().variance() == approx(variance, rel=2e-3)


def test_outputs_are_matched_by_name():
    both = fitted(lambda x: {"b": x[:, 0] ** 3, "a": cheap(x)}, CUBE, 50)
    high = fitted(lambda x: {"a": smooth(x), "b": 3 * x[:, 0] ** 3}, CUBE, 10, prior=both)
    assert [high.cheaper(name).scale.value for name in "ab"] == approx([1.25, 3], rel=0.02)
    with pytest.raises(ValueError, match="no output named 'c'"):
        fitted(lambda x: {"c": smooth(x)}, CUBE, 10, prior=both)


def test_everything_at_once_saves_and_updates(low, tmp_path):
    x = CUBE.sample(6)
    known = [bc.observe.mean(on_grid(smooth, 3)[0], std=0.01)]
    options = {"prior": [low, bc.Matern()], "observations": known}
    whole = bc.fit(CUBE, x, smooth(x), gradients=smooth_gradient(x), **options)
    first = bc.fit(CUBE, x[:4], smooth(x[:4]), gradients=smooth_gradient(x[:4]), **options)
    first.save(tmp_path / "model")
    again = bc.load(tmp_path / "model")
    assert str(again) == str(first)
    more = {"X": x[4:], "y": smooth(x[4:]), "gradients": smooth_gradient(x[4:])}
    assert_allclose(again.update(**more).predict(x / 2).std, whole.predict(x / 2).std)
    held = again.update(**more, refit=False)
    assert (held.predict(x[4:]).std < first.predict(x[4:]).std).all()


def test_related_outputs_learn_from_each_other():
    few, many = CUBE.sample(10), CUBE.sample(45, seed=1)
    runs = {"costly": (few, smooth(few)), "cheap": (many, cheap(many))}
    post = bc.fit(CUBE, *bc.stack(CUBE, runs), coregional=True)
    x = CUBE.sample(200, seed=2)
    found = post.predict(x)[:, "costly"]
    assert (
        np.std(found.value - smooth(x)) < np.std(bc.fit(CUBE, *runs["costly"])(x) - smooth(x)) / 5
    )
    assert holds(found, smooth(x)).mean() > 0.9
    assert post.diagnostics("costly").failed == ()
    assert "costly: 10 runs, 3 inputs" in str(post)


def test_the_errors_of_related_outputs_are_correlated_in_draws_too():
    a, b = CUBE.sample(9), CUBE.sample(9, seed=1)
    runs = {"a": (a, smooth(a)), "b": (np.vstack([a, b]), -2 * smooth(np.vstack([a, b])))}
    post = bc.fit(CUBE, *bc.stack(CUBE, runs), coregional=True)
    point = [0.9, -0.9, 0.9]
    exact = post.predict_covariance(point)
    assert exact[0, 1] < -0.5 * np.sqrt(exact[0, 0] * exact[1, 1])
    assert_allclose(np.cov(post.draw(3000)(point).T), exact, rtol=0.3)


@pytest.mark.parametrize(
    ("prior", "cause"),
    [
        (
            lambda low: fitted(smooth, bc.Inputs({"x0": CUBE["x0"], "z": CUBE["x0"]}), 9),
            "input 'z'",
        ),
        (lambda low: fitted(smooth, alike(bc.Uniform(0, 1), 3), 9), "fit it over that range"),
        (lambda low: bc.Cheaper(low, subspace=np.eye(2)), "a row for each of the 3"),
        (lambda low: bc.Cheaper(low, scale=2, discrepancy=False), "whole prior"),
        (lambda low: [low, low], "Levels are a chain"),
        (lambda low: bc.Cheaper("low"), "the result of fit"),
    ],
)
def test_bad_cheaper_models_are_explained(low, prior, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(smooth, CUBE, 8, prior=prior(low))
