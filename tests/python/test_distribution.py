"""Statistics that need sampling, for outputs whose laws are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import stats

import bayeschaos as bc
from simulators import alike, fitted, holds, smooth, width

GAMMA = stats.gamma(5)


@pytest.fixture(scope="module")
def post():
    return fitted(lambda x: x.sum(1), bc.Inputs({"a": stats.gamma(2), "b": stats.gamma(3)}), 20)


def assert_finds(estimate, truth, within):
    assert np.all(holds(estimate, truth, 0.998))
    assert np.all(width(estimate) < within)


def test_quantiles(post):
    levels = np.array([0.01, 0.5, 0.99])
    assert_finds(post.quantile(levels), GAMMA.ppf(levels), 0.05)
    assert post.quantile(0.5).value == approx(GAMMA.median(), rel=1e-3)


def test_probabilities(post):
    assert_finds(post.probability(above=12), GAMMA.sf(12), 3e-4)
    assert_finds(post.probability(above=3, below=[5, 7]), GAMMA.cdf([5, 7]) - GAMMA.cdf(3), 3e-3)
    cdf = post.cdf()
    assert_allclose(cdf.value, GAMMA.cdf(cdf.x), atol=1e-3)


def test_an_event_that_no_point_met_is_not_called_impossible(post):
    assert_finds(post.probability(above=25), GAMMA.sf(25), 2e-5)
    assert_finds(post.probability(below=25), GAMMA.cdf(25), 2e-5)


def test_shape(post):
    assert_finds(post.skewness(), 2 / np.sqrt(5), 0.02)
    assert_finds(post.kurtosis(), 3 + 6 / 5, 0.15)
    density = post.density()
    assert_allclose(density.value, GAMMA.pdf(density.x), atol=3e-3)
    assert (density.interval()[0] >= 0).all()


def test_a_function_of_a_draw(post):
    assert_finds(post.statistic(lambda f: f([[1, 2], [3, 4]])), np.array([3, 7]), 1e-4)
    median = post.statistic(lambda f: np.median(f.sample(2000)), draws=200)
    assert_finds(median, GAMMA.median(), 0.3)
    assert width(median) > 0.02


def test_main_effects():
    post = fitted(lambda x: x[:, 0] ** 2 * (1 + x[:, 1]) + x[:, 1], alike(bc.Uniform(0, 1), 2), 25)
    curve = post.main_effect("x0")
    assert_finds(curve, 1.5 * curve.x**2 + 0.5, 1e-3)
    dependent = bc.Inputs(alike(bc.Normal(0, 1), 2), {("x0", "x1"): 0.5})
    curve = fitted(lambda x: x @ [1, 2], dependent, 15).main_effect("x1", [-1, 0, 2])
    assert_finds(curve, 2.5 * curve.x, 0.01)


def test_a_constant_output():
    post = fitted(lambda x: np.full(len(x), 0.1), alike(bc.Uniform(0, 1), 2), 8)
    assert post.quantile(0.9).interval() == (0.1, 0.1)
    assert np.isnan(post.skewness().value)


def test_threads_do_not_change_them():
    alone, together = (fitted(smooth, alike(bc.Uniform(0, 1), 2), 9, threads=n) for n in (1, 5))
    assert_array_equal(alone.quantile(0.9).draws, together.quantile(0.9).draws)


def test_intervals_of_a_tail_hold():
    inputs = alike(bc.Uniform(-1, 1), 3)
    quantile, hits = np.quantile(smooth(inputs.sample(2_000_000)), 0.99), []
    for seed in range(20):
        post = fitted(smooth, inputs, 14, seed)
        hits.append(
            [holds(post.quantile(0.99), quantile), holds(post.probability(above=quantile), 0.01)]
        )
    assert (np.mean(hits, 0) >= 0.85).all()


def test_shapley_effects_of_independent_inputs():
    post = fitted(lambda x: x[:, 0] + x[:, 0] * x[:, 1] * x[:, 2], alike(bc.Normal(0, 1), 3), 40)
    assert_allclose(post.sobol().shapley.value, [2 / 3, 1 / 6, 1 / 6], atol=1e-4)
    rough = fitted(lambda x: np.sign(x.sum(1)), alike(bc.Uniform(-1, 1), 9), 30).sobol()
    assert_allclose(rough.shapley.draws.sum(1), 1)


def test_dependent_indices_against_the_linear_gaussian_formulas():
    slopes = np.array([1, -2, 0.5, 1.5])
    correlation = 0.6 ** abs(np.subtract.outer(range(4), range(4)))
    sobol = fitted(
        lambda x: x @ slopes, bc.Inputs(alike(bc.Normal(0, 1), 4), correlation), 25
    ).sobol()

    def explained(kept):
        seen = correlation[kept] @ slopes
        return (
            seen
            @ np.linalg.solve(correlation[np.ix_(kept, kept)], seen)
            / (slopes @ correlation @ slopes)
        )

    assert_finds(sobol.first, np.array([explained([k]) for k in range(4)]), 0.03)
    assert_finds(
        sobol.total, np.array([1 - explained([*{0, 1, 2, 3} - {k}]) for k in range(4)]), 0.03
    )
    assert_finds(sobol.group("x0", "x2").first, explained([0, 2]), 0.03)
    assert_finds(sobol.group("x0", "x2").total, 1 - explained([1, 3]), 0.03)
    assert_allclose(sobol.shapley.draws.sum(1), 1)
    with pytest.raises(ValueError, match="dependent"):
        _ = sobol.pairs


def test_moments_under_a_copula_of_other_laws():
    inputs = bc.Inputs({"a": stats.gamma(3), "b": bc.Uniform(0, 1)}, {("a", "b"): -0.8})
    nodes, weights = bc.quadrature.tensor(inputs, 40)
    post, y = fitted(lambda x: x.prod(1), inputs, 30), nodes.prod(1)
    assert_finds(post.mean(), weights @ y, 1e-3)
    assert_finds(post.variance(), weights @ y**2 - (weights @ y) ** 2, 2e-3)


def test_noise_that_depends_on_an_input_is_learned():
    inputs, rng = alike(bc.Uniform(0, 1), 2), np.random.default_rng(0)
    x, ends = inputs.sample(150), np.array([[0.1, 0.5], [0.9, 0.5]])
    y = x.sum(1) + 0.02 * 20 ** x[:, 0] * rng.standard_normal(150)
    post = bc.fit(inputs, x, y, noise="learn")
    assert holds(post.noise(ends), 0.02 * 20 ** ends[:, 0], 0.99).all()
    assert post.noise(ends).value[1] > 6 * post.noise(ends).value[0]
    assert 0.9 < post.leave_one_out().coverage() < 0.99


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda post: post.quantile(99), "from 1e-12 to 1 - 1e-12"),
        (lambda post: post.probability(), "above=, below= or both"),
        (lambda post: post.probability(above=2, below=1), "no smaller"),
        (lambda post: post.main_effect("z"), "no input 'z'"),
        (lambda post: post.main_effect("a", [-5]), "far outside"),
    ],
)
def test_bad_arguments(post, ask, cause):
    with pytest.raises(ValueError, match=cause):
        ask(post)


def test_probabilities_at_the_values_of_a_count():
    post = fitted(lambda x: x.sum(1), bc.Inputs({"a": stats.poisson(3), "b": stats.poisson(2)}), 40)
    assert_finds(post.probability(below=[3, 5, 8]), stats.poisson(5).cdf([3, 5, 8]), 3e-3)


def test_the_probability_that_a_clipped_output_is_positive():
    post = fitted(lambda x: np.maximum(0, x.sum(1) - 0.5), alike(bc.Uniform(-1, 1), 2), 60)
    assert_finds(post.probability(above=0), 1.5**2 / 8, 0.25)


def test_moments_that_live_in_the_tail():
    post, law = (
        fitted(lambda x: x[:, 0], alike(bc.LogNormal(mu=0, sigma=1), 1), 60),
        stats.lognorm(1),
    )
    assert holds(post.skewness(), law.stats("s"))
    assert holds(post.kurtosis(), law.stats("k") + 3)


def test_the_main_effect_of_a_correlated_switch():
    inputs = bc.Inputs({"a": stats.bernoulli(0.5), "b": bc.Normal(0, 1)}, {("a", "b"): 0.8})
    shift = 0.8 * np.sqrt(2 / np.pi)
    assert_finds(
        fitted(lambda x: x.sum(1), inputs, 20).main_effect("a"), np.array([-shift, 1 + shift]), 0.01
    )
