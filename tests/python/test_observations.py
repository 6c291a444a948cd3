import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import stats

import bayeschaos as bc
from bayeschaos import linear, observe
from simulators import alike, fitted, holds, scored, smooth, smooth_gradient

CUBE = alike(bc.Uniform(-1, 1), 3)
LINE = alike(bc.Uniform(-1, 1), 1)
X = CUBE.sample(10)


def test_a_unit_prior_gives_the_dense_answer():
    # The quadratics are 1, sqrt(3) x and sqrt(5) (3 x^2 - 1) / 2.
    r3, r5 = np.sqrt([3, 5])
    rows = np.array(
        [[1, r3 / 2, -r5 / 8], [1, 0, 0], [0, r3, 3 * r5 * 0.2], [0, 0, 3 * r5], [1, r3 / 2, 0]]
    )
    values, std = np.array([1, 0.7, -0.3, 2, 0.4]), np.array([0.1, 0.2, 0.3, 0.4, 0.5])
    known = [
        observe.mean(0.7, std=0.2),
        observe.derivative(0.2, "x0", -0.3, std=0.3),
        observe.derivative(-0.6, ("x0", "x0"), 2, std=0.4),
        observe.integral({"x0": (0, 1)}, 0.4, std=0.5),
    ]
    post = bc.fit(
        LINE, [0.5], [1], noise=0.1, degree=2, prior=bc.GaussianPrior(), observations=known
    )
    covariance = np.linalg.inv(np.eye(3) + rows.T @ (rows / std[:, None] ** 2))
    mean = covariance @ rows.T @ (values / std**2)
    assert_allclose(post.polynomial().coefficients, mean, rtol=1e-9)
    assert post.mean().std == approx(np.sqrt(covariance[0, 0]))
    assert post.variance().value == approx(mean[1:] @ mean[1:] + np.trace(covariance[1:, 1:]))
    slope = post.predict(linear.derivative(0.2, "x0"))
    assert slope.value == approx(rows[2] @ mean)
    assert slope.std == approx(np.sqrt(rows[2] @ covariance @ rows[2]), rel=0.06)


def test_functionals_in_physical_units():
    inputs = bc.Inputs({"a": bc.LogUniform(1, 9), "b": stats.gamma(4, scale=50)})
    post = fitted(lambda x: np.log(x[:, 0]) ** 2 * x[:, 1], inputs, 40)
    log = np.log(2)
    expected = [
        (linear.value([2, 100]), 100 * log**2),
        (linear.derivative([2, 100], "a", "b"), log),
        (linear.derivative([2, 100], "a", "a", "a"), 100 * (4 * log - 6) / 8),
        (linear.mean({"a": 2}), 200 * log**2),
        (linear.integral({"a": (1, 2), "b": (0, 10)}), 100 * (log - 1) ** 2),
        (linear.integral({"b": (0, 10)}, at={"a": [2, 4]}), [50 * log**2, 200 * log**2]),
        (linear.average([[2, 100], [4, 100]], [3, 1]), 175 * log**2),
        (
            np.array([1, 2]) * linear.value([2, 100]) - linear.value([2, 50]) / 2,
            [75 * log**2, 175 * log**2],
        ),
    ]
    for functional, truth in expected:
        assert post.predict(functional).value == approx(truth, rel=1e-4)


def test_a_functional_of_many_outputs_agrees_with_predict():
    post = fitted(lambda x: np.outer(smooth(x), range(1, 21)) + x[:, :1] ** 2, CUBE, 12)
    by_draws, direct = post.predict(linear.value(X / 2)), post.predict(X / 2)
    assert_allclose(by_draws.value, direct.value)
    assert_allclose(by_draws.std, direct.std, rtol=0.25)


@pytest.mark.parametrize("prior", [None, bc.Ridge([1, 2])])
def test_the_mean_of_dependent_inputs(prior):
    inputs = bc.Inputs(alike(bc.Normal(0, 1), 2), {("x0", "x1"): 0.5})
    known = [observe.mean(7, std=1e-3)]
    post = fitted(lambda x: (x @ [1, 2]) ** 2, inputs, 4, observations=known, prior=prior)
    assert post.predict(linear.mean()).value == approx(7, abs=0.01)
    assert holds(post.mean(), 7, 0.99)


def test_exact_gradients_are_worth_several_runs():
    post = bc.fit(CUBE, X, smooth(X), gradients=smooth_gradient(X))
    assert scored(post, smooth)[0] < scored(fitted(smooth, CUBE, 20), smooth)[0]
    assert post.gradient_error().value < 1e-2
    assert "10 runs, 10 with gradients" in str(post)


def test_inexact_gradients_have_their_error_learned():
    errors, ratios, held = [], [], []
    for seed in range(10):
        x = CUBE.sample(12, seed)
        noise = np.random.default_rng(seed).normal(0, 0.03, x.shape)
        post = bc.fit(CUBE, x, smooth(x), gradients=1.1 * smooth_gradient(x) + 0.05 + noise)
        error, coverage = scored(post, smooth)
        errors.append(post.gradient_error().value)
        ratios.append(error / scored(bc.fit(CUBE, x, smooth(x)), smooth)[0])
        held.append(coverage)
    assert 0.05 < np.median(errors) < 0.3
    assert max(ratios) < 1
    assert np.mean(held) > 0.9


def test_gradients_by_name_in_any_order_and_unit():
    slopes = smooth_gradient(X)
    slopes[3, 1] = np.nan
    post = bc.fit(CUBE, X, smooth(X), gradients=slopes)
    frame = pd.DataFrame(slopes, columns=list(CUBE)).iloc[:, ::-1]
    for named in frame, frame.add_prefix("dlift / d"):
        assert_array_equal(bc.fit(CUBE, X, smooth(X), gradients=named)(X), post(X))
    scaled = bc.fit(CUBE, X[::-1], 1e6 * smooth(X)[::-1], gradients=1e6 * slopes[::-1], threads=1)
    assert_allclose(scaled.predict(X / 2).std, 1e6 * post.predict(X / 2).std, rtol=1e-2)


def test_a_fixed_basis_is_recovered_from_few_runs():
    def quadratic(x):
        return 1 + x[:, 0] * x[:, 1] - x[:, 2] ** 2

    x = X[:5]
    slopes = np.column_stack([x[:, 1], x[:, 0], -2 * x[:, 2]])
    assert scored(bc.fit(CUBE, x, quadratic(x), gradients=slopes, degree=2), quadratic)[0] < 1e-5


def test_a_constant_stays_constant_only_if_its_gradients_agree():
    assert bc.fit(CUBE, X, np.full(10, 2.5), gradients=0 * X).variance().value == 0
    sloped = bc.fit(LINE, [-1, 0, 1], [0, 0, 0], gradients=[2, -1, 2])
    assert sloped.variance().value > 0.01


def test_measurements_count_by_their_own_noise():
    point = [0.9, 0.9, -0.9]
    before = bc.fit(CUBE, X, smooth(X))
    truth, doubt = smooth(np.array([point]))[0], before.predict(point).std
    sharp, vague = (
        before.update(observations=[observe.value(point, truth, std=std)]).predict(point)
        for std in (doubt / 100, doubt * 100)
    )
    assert sharp.std < doubt / 4
    assert holds(sharp, truth)
    assert vague.std > doubt / 2


def test_an_observation_that_cannot_be_is_named():
    post = fitted(smooth, CUBE, 60, observations=[observe.mean(9.0, std=1)])
    assert "observation 0" in str(post)


def test_poisson_on_a_square_from_its_equation_alone():
    square = alike(bc.Uniform(0, 1), 2)

    def solution(x):
        return np.sin(np.pi * x[:, 0]) * np.exp(x[:, 1])

    inside, t = square.sample(80), np.linspace(0, 1, 12)
    edge = np.vstack([np.c_[t, 0 * t], np.c_[t, 0 * t + 1], np.c_[0 * t, t], np.c_[0 * t + 1, t]])
    laplacian = {("x0", "x0"): 1, ("x1", "x1"): 1}
    physics = [
        observe.equation(inside, laplacian, (1 - np.pi**2) * solution(inside)),
        observe.value(edge, solution(edge).round(12)),
    ]
    error, coverage = scored(bc.fit(square, observations=physics), solution)
    assert error < 1e-4
    assert coverage > 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gradients": X.T}, r"shape \(3, 10\)"),
        ({"gradients": np.where(X > 0.8, np.inf, X)}, "row .*infinite"),
        ({"gradients": {"dy/dz": X[:, 0]}}, "no column is a gradient"),
        ({"observations": [observe.mean(np.nan)]}, "observation 0: its value is"),
        ({"observations": [observe.mean(1, std=-1)]}, "std is -1"),
        ({"observations": [observe.value([0, 0, 7], 1)]}, "observation 0: .*x2"),
        ({"observations": [observe.value(X, [1, 2])]}, "10 quantities has 2 values"),
        ({"observations": [observe.derivative(X[0], "z", 1)]}, "no input 'z'"),
        ({"observations": [observe.integral({"x0": (1, 0)}, 1)]}, "must rise"),
        ({"observations": [observe.mean(1), observe.mean(2)]}, "both are exact"),
        ({"observations": [4.2]}, "bayeschaos.observe"),
        ({"gradients": X, "degree": 2, "prior": bc.SparsePrior()}, "plain runs only"),
    ],
)
def test_bad_knowledge_is_explained(options, cause):
    with pytest.raises(ValueError, match=cause):
        bc.fit(CUBE, X, smooth(X), **options)


@pytest.mark.parametrize(
    ("terms", "start", "solution"),
    [
        ({"x0": 1, (): -5}, 5, lambda x: np.exp(5 * x)),
        ({("x0", "x0"): 1, (): 900}, 0, lambda x: np.cos(30 * x)),
    ],
)
def test_solutions_that_the_boundary_values_do_not_suggest(terms, start, solution):
    physics = [
        observe.equation(np.linspace(0, 1, 60), terms),
        observe.value(0.0, 1),
        observe.derivative(0.0, "x0", start),
    ]
    post = bc.fit(alike(bc.Uniform(0, 1), 1), observations=physics)
    x = np.linspace(0, 1, 37)
    assert_allclose(post(x), solution(x), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(("slope", "points"), [(-500, [-1, 1]), (0, [-1, 0, 1])])
def test_an_equation_that_is_not_resolved_is_refused(slope, points):
    equation = observe.equation(np.linspace(-1, 1, 60), {("x0", "x0"): 1, "x0": slope})
    with pytest.raises(ValueError, match="contradict each other"):
        bc.fit(LINE, observations=[equation, observe.value(points, [0, 1, 0][: len(points)])])


def test_gradients_of_the_wrong_sign_are_turned_and_named():
    post = bc.fit(CUBE, X, smooth(X), gradients=-smooth_gradient(X))
    assert scored(post, smooth)[0] < 0.01
    assert "agree poorly" in str(post)
    with pytest.raises(ValueError, match="every gradient of 'y' is 0"):
        bc.fit(CUBE, X, smooth(X), gradients=0 * X)
