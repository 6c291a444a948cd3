import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import bayeschaos as bc
from simulators import alike, fitted, holds

SQUARE = alike(bc.Uniform(-1, 1), 2)


def valley(x):
    """Least at (0.3, -0.4), where it is 1."""
    return np.cosh(2 * x[:, 0] - 0.6) + np.sin(x[:, 1] + 0.4) ** 2


def test_expected_improvement():
    found = bc.expected_improvement([1, 0.7, 1.3], [0.1, 0, 0], 1)
    assert_allclose(found, [0.0398942280401, 0.3, 0], rtol=1e-11)
    assert bc.expected_improvement(41, 1, 1, log=True) == approx(-808.298568357, abs=1e-8)
    either_side = bc.expected_improvement([3 - 1e-12, 3 + 1e-12], 1, 0)
    assert_allclose(either_side, 3.821543170477e-4, rtol=1e-10)


@pytest.mark.parametrize("method", ["improvement", "knowledge"])
def test_a_minimum_is_found_within_the_budget(method):
    calls = []
    found = bc.minimize(lambda x: calls.append(len(x)) or valley(x), SQUARE, 25, method=method)
    assert sum(calls) == 25
    assert found.value == valley(found.x[None])[0]
    assert found.extreme.value == approx(1, abs=1e-3)
    assert found.extreme.interval()[1] <= found.value
    assert_allclose(found.location.value, [0.3, -0.4], atol=0.02)
    assert "The true optimum" in str(found)


def test_the_optimum_s_intervals_hold():
    held = []
    for seed in range(20):
        found = fitted(lambda x: -valley(x), SQUARE, 12, seed).maximum()
        held.append([*holds(found.location, [0.3, -0.4]), holds(found.extreme, -1)])
    assert (np.mean(held, axis=0) >= 0.9).all()


def test_noisy_and_failing_runs():
    random = np.random.default_rng(0)

    def flaky(x):
        return np.where(x[:, 0] < -0.6, np.nan, valley(x) + random.normal(0, 0.02, len(x)))

    found = bc.minimize(flaky, SQUARE, 35, noise=0.02, batch=3)
    assert valley(found.x[None])[0] < 1.02
    assert np.isnan(found.posterior.y).sum() < 10


def test_an_expectation_over_some_inputs():
    # The mean over w is exp(-x) + x^2 / 2 + 1/3 less a constant, which is least where x = exp(-x).
    inputs = bc.Inputs({"x": bc.Uniform(-1, 2), "w": bc.Uniform(-1, 1)})
    found = bc.minimize(
        lambda x: np.exp(-x[:, 0]) + (x[:, 0] - 2 * x[:, 1]) ** 2 / 2, inputs, 20, average_over="w"
    )
    assert found.x[0] == approx(0.567143, abs=0.01)
    assert np.isnan(found.x[1])
    assert found.value == approx(0.567143 + 0.567143**2 / 2 + 2 / 3, abs=0.01)


def test_a_pareto_front():
    # The front is the segment between the two centres, where the roots of the outputs sum to 1.
    def distances(x):
        return np.column_stack([((x - [c, 0.2]) ** 2).sum(axis=1) for c in (-0.5, 0.5)])

    found = bc.minimize(distances, SQUARE, 25)
    on_front = abs(np.sqrt(found.value).sum(axis=1) - 1) < 0.01
    assert on_front.sum() >= 12
    assert np.diff(found.x[on_front, 0]).max() < 0.25
    for front in found.draw(3):
        assert np.median(abs(front.x[:, 1] - 0.2)) < 0.05
        assert (np.diff(front.value[:, 1]) < 0).all()


def test_a_small_discrete_space_is_exhausted_not_repeated():
    inputs = alike(bc.Discrete([0, 1, 2], [0.5, 0.3, 0.2]), 2)
    found = bc.minimize(lambda x: (x[:, 0] - 1) ** 2 + x[:, 1], inputs, 20)
    assert len(found.posterior.X) == 9
    assert found.x.tolist() == [1, 0]


def test_mistakes_cost_no_runs():
    with pytest.raises(ValueError, match="no input 'z'"):
        bc.minimize(pytest.fail, SQUARE, 10, average_over="z")
    with pytest.raises(ValueError, match="it takes rows"):
        bc.minimize(lambda x: x.sum(), SQUARE, 10)


def test_the_optimum_is_not_where_runs_fail():
    def fails_low(x):
        return np.where(x.sum(1) < 0.5, np.nan, (x**2).sum(1))

    found = bc.minimize(fails_low, alike(bc.Uniform(0, 1), 2), 20)
    assert found.location.value.sum() > 0.35
    assert "runs failed" in str(found)


def test_a_narrow_well_in_six_inputs_is_descended():
    def well(x):
        return -np.exp(-2 * ((x - 0.3) ** 2).sum(1)) - 0.2 * np.exp(-((x + 0.5) ** 2).sum(1))

    assert bc.minimize(well, alike(bc.Uniform(-1, 1), 6), 60, initial=30).value < -0.9


def test_an_optimum_at_the_edge_of_an_open_law_is_named_as_such():
    inputs = bc.Inputs({"load": bc.LogNormal(mean=1, std=0.3), "b": bc.Uniform(0, 1)})
    x = inputs.sample(12)
    assert "stops where load becomes" in str(bc.fit(inputs, x, x.sum(axis=1)).minimum())


def test_separate_optima_are_named():
    line = bc.Inputs({"a": bc.Uniform(-1, 1)})
    x = np.linspace(-1, 1, 12)
    for tilt, split in (0, True), (1, False):
        best = bc.fit(line, x, np.cos(5 * x) + tilt * x, noise=0.02).minimum()
        assert ("separate optima, which differ in a" in str(best)) == split
