"""Runs that look more informative than they are."""

import numpy as np
import pytest
from pytest import approx

import bayeschaos as bc
from bayeschaos._report.summary import percent
from simulators import ISHIGAMI_VARIANCE, alike, fitted, holds, ishigami, smooth

INPUTS = alike(bc.Uniform(-1, 1), 3)


def test_three_levels_cannot_rule_out_a_cubic():
    x = bc.quadrature.tensor(INPUTS, 3, "lobatto").nodes
    post = bc.fit(INPUTS, x, x[:, 0] ** 3 + x[:, 1] + x[:, 2])
    assert holds(post.variance(), 1 / 7 + 2 / 3)
    assert "only a few values of x0 (3)" in str(post)


@pytest.mark.parametrize("size", [4, 6, 8])
def test_a_grid_too_coarse_for_the_function_gives_wide_intervals(size):
    inputs = alike(bc.Uniform(-np.pi, np.pi), 3)
    x = bc.quadrature.tensor(inputs, size).nodes
    post = bc.fit(inputs, x, ishigami(x))
    assert holds(post.mean(), 3.5)
    assert holds(post.variance(), ISHIGAMI_VARIANCE, 0.99)


def test_the_summary_names_what_a_design_cannot_show():
    one_at_a_time = np.vstack([level * np.eye(3) for level in np.linspace(-1, 1, 10)])
    assert "No run changes both of x0 and x1" in str(
        bc.fit(INPUTS, one_at_a_time, smooth(one_at_a_time))
    )
    x = INPUTS.sample(20)
    assert "Notes" not in str(bc.fit(INPUTS, x, smooth(x)))
    x[:, 0] = x[:, 1]
    assert "x0 and x1 move in step" in str(bc.fit(INPUTS, x, smooth(x)))


def test_a_run_written_twice_with_other_rounding_counts_once():
    x = INPUTS.sample(8)
    twice = np.r_[x, x.astype(np.float32)]
    once, both = bc.fit(INPUTS, x, smooth(x)), bc.fit(INPUTS, twice, smooth(twice))
    assert both.variance().interval() == once.variance().interval()
    assert both.leave_one_out().rms == approx(once.leave_one_out().rms, rel=1e-5)


def test_copied_rows_do_not_hide_noise():
    x = INPUTS.sample(30)
    y = x[:, 0] + 0.3 * np.random.default_rng(0).standard_normal(30)
    copied = bc.fit(INPUTS, np.r_[x, x[:3]], np.r_[y, y[:3]], noise="learn")
    assert copied.noise().interval() == bc.fit(INPUTS, x, y, noise="learn").noise().interval()


def test_degree_zero():
    post = fitted(lambda x: x[:, 0], INPUTS, 40, degree=0)
    assert holds(post.mean(), 0)
    assert holds(post.variance(), 1 / 3)


@pytest.mark.parametrize(("error", "shown"), [(1.1, "110%"), (0.5, "50%"), (0.0017, "0.17%")])
def test_percentages(error, shown):
    assert percent(error) == shown


def test_a_rare_value_is_run_or_named():
    inputs = bc.Inputs(
        {"k": bc.Discrete([1, 2, 3, 4], [0.4, 0.3, 0.29, 0.01]), "u": bc.Uniform(0, 1)}
    )
    x = inputs.sample(30)
    assert set(x[:, 0]) == {1, 2, 3, 4}
    x = x[x[:, 0] < 4]
    post = bc.fit(inputs, x, x.sum(1))
    assert "No run has k = 4" in str(post)
