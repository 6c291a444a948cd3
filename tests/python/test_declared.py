"""What `Output` declares: bounds, a period and a unit."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from bayeschaos.cli import main
from simulators import alike, fitted, holds

SQUARE = alike(bc.Uniform(0, 1), 2)
POINTS = SQUARE.sample(200, 999)
ANGLE = bc.Output(period=360, unit="deg")
FILE = """
[inputs]
x0 = { distribution = "uniform", lower = 0, upper = 1 }
x1 = { distribution = "uniform", lower = 0, upper = 1 }

[outputs]
share = { lower = 0, upper = 1, unit = "kg/kg" }
"""


def share(x):
    return np.sin(3 * x[:, 0] + 2 * x[:, 1] ** 2) ** 2


@pytest.mark.parametrize("columns", [1, 20])
@pytest.mark.parametrize("options", [{}, {"degree": 2}, {"transform": False}])
def test_nothing_lies_outside_the_bounds(columns, options):
    x = SQUARE.sample(8)
    y = np.outer(share(x), np.linspace(1, 0.9, columns))
    post = bc.fit(SQUARE, x, y, outputs=bc.Output(lower=0, upper=1), **options)
    estimates = (
        post.predict(POINTS),
        post.quantile([1e-4, 0.9999]),
        post.main_effect(0),
        post.mean(),
    )
    for values in (post(POINTS), post.draw(20)(POINTS), *(e.interval(0.999) for e in estimates)):
        assert 0 <= np.min(values) <= np.max(values) <= 1
    assert not post.probability(above=1).interval()[1].any()
    assert not post.density([-0.01, 1.01]).value.any()
    assert not post.gradient(POINTS)[post(POINTS) == 1].any()


def test_one_run_at_a_declared_bound_is_censored():
    x = SQUARE.sample(15)
    level = np.sort(x.sum(1))[:2].mean()
    post = bc.fit(SQUARE, x, np.maximum(x.sum(1), level), outputs=bc.Output(lower=level))
    assert post.diagnostics().censored == 1
    assert_allclose(post(POINTS), np.maximum(POINTS.sum(1), level), atol=1e-5)
    assert post.leave_one_out().rms < 1e-5


def test_ties_from_a_grid_or_from_rounding_are_no_bound():
    grid = np.stack(np.meshgrid(*[np.linspace(0.1, 0.9, 5)] * 2), -1).reshape(-1, 2)
    x = SQUARE.sample(60)
    for points, y in (grid, grid[:, 0] ** 2), (x, (x[:, 0] + 1).round(1)):
        assert bc.fit(SQUARE, points, y).diagnostics().bounds == (-np.inf, np.inf)


def test_a_run_outside_the_bounds_is_refused_unless_it_is_noisy():
    x, y = SQUARE.sample(10), np.linspace(1, -0.01, 10)
    with pytest.raises(bc.RowError, match=r"row 9.*below its lower bound of 0"):
        bc.fit(SQUARE, x, y, outputs=bc.Output(lower=0))
    assert bc.fit(SQUARE, x, y, outputs=bc.Output(lower=0), noise=0.1)(POINTS).min() >= 0
    with pytest.raises(ValueError, match="further outside its bounds than noise"):
        bc.fit(SQUARE, x, y - 5, outputs=bc.Output(lower=0), noise=0.1)
    with pytest.raises(ValueError, match="observation of 'y' lies outside"):
        bc.fit(SQUARE, x, y**2, outputs=bc.Output(lower=0), observations=[bc.observe.mean(-5)])


def test_an_angle_that_passes_its_period(tmp_path):
    def angle(x):
        return (350 + 40 * x[:, 0]) % 360

    post = fitted(angle, SQUARE, 40, outputs=ANGLE)
    assert_allclose(post(POINTS), angle(POINTS), atol=1e-6)
    assert_array_equal(post.predict(POINTS).value, post(POINTS))
    assert_array_equal(post.y, angle(post.X))
    assert post.mean().value == approx(10, abs=1e-4)
    assert post.std().value == approx(40 / 12**0.5, rel=1e-4)
    assert post.quantile([0.05, 0.95]).value == approx([352, 28], abs=0.01)
    assert post.probability(above=180).value == approx(0.25, abs=1e-3)
    assert post.probability(above=[350, -10], below=[370, 10]).value == approx(0.5, abs=1e-3)
    assert post.predict(bc.linear.mean()).value == approx(10, abs=0.01)
    assert post.polynomial().mean() == approx(10)
    assert post.density().x[[0, -1]] == approx([0, 360])
    assert "y [deg]: 40 runs" in str(post)
    post.report(tmp_path / "angle.html")
    with pytest.raises(ValueError, match="has a period, and so no least"):
        post.suggest(goal=bc.Minimum())
    with pytest.raises(ValueError, match="which turn"):
        fitted(angle, SQUARE, 10, outputs=ANGLE, prior=post)


@pytest.mark.parametrize("seed", range(4))
def test_a_phase_that_turns_several_times(seed):
    def phase(x):
        return (700 * x[:, 0] + 200 * np.sin(2 * x[:, 1]) + 180) % 360 - 180

    post = fitted(phase, SQUARE, 40, seed, outputs=ANGLE)
    assert abs((post(POINTS) - phase(POINTS) + 180) % 360 - 180).max() < 0.1
    assert -180 <= post(POINTS).min() < 0


def test_the_mean_of_a_skewed_angle_is_circular():
    post = fitted(lambda x: (300 + 150 * x[:, 0] ** 3) % 360, SQUARE, 20, outputs=ANGLE)
    angles = np.radians(300 + 150 * (np.arange(0.5, 1e5) / 1e5) ** 3)
    assert holds(post.mean(), np.degrees(np.angle(np.exp(1j * angles).mean())) % 360, 0.999)


def test_declarations_are_kept_and_go_by_name():
    x = SQUARE.sample(12)
    y = {"angle": 400 * x[:, 0] % 360, "cell 1": x[:, 0], "free": x[:, 1]}
    post = bc.fit(SQUARE, x, y, outputs={"angle": ANGLE, "cell*": bc.Output(lower=0)})
    for each in post, pickle.loads(pickle.dumps(post)), post.update(x[:1], post.y[:1]):
        assert [each.output(name) for name in y] == [ANGLE, bc.Output(lower=0), bc.Output()]
        assert_allclose(each(POINTS)[:, 0], 400 * POINTS[:, 0] % 360, atol=1e-6)
    found = post.predict(POINTS)
    assert_array_equal(pickle.loads(pickle.dumps(found)).interval(), found.interval())
    with pytest.raises(ValueError, match="there is no output 'angel'"):
        bc.fit(SQUARE, x, y, outputs={"angel": ANGLE})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"lower": 1, "upper": 0}, "below upper"),
        ({"lower": np.nan}, "below upper"),
        ({"lower": "0"}, "must be a number"),
        ({"period": 0}, "must be positive"),
        ({"period": 360, "lower": 0, "upper": 180}, "one period apart"),
        ({"unit": 3}, "is text"),
    ],
)
def test_bad_declarations(fields, message):
    with pytest.raises(ValueError, match=message):
        bc.Output(**fields)


def test_the_inputs_file_declares_outputs(tmp_path, capsys):
    path, table = tmp_path / "inputs.toml", tmp_path / "runs.csv"
    path.write_text(FILE)
    inputs, x = pickle.loads(pickle.dumps(bc.read_inputs(path))), SQUARE.sample(10)
    assert bc.fit(inputs, x, share(x)).output() == bc.Output(lower=0, upper=1, unit="kg/kg")
    np.savetxt(table, np.c_[x, share(x)], delimiter=",", header="x0,x1,share", comments="")
    arguments = ["analyze", str(table), "--inputs", str(path), "--output", "share"]
    assert main(arguments) == 0
    assert "share [kg/kg]: 10 runs" in capsys.readouterr().out
    assert main([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["outputs"]["share"]["bounds"] == [0, 1]
    path.write_text(FILE.replace("upper = 1, unit", "max = 1, unit"))
    with pytest.raises(ValueError, match="output 'share': it takes lower, upper, period, unit"):
        bc.read_inputs(path)


def test_a_study_takes_them():
    done = bc.study(share, SQUARE, 8, outputs={"share": bc.Output(lower=0, upper=1)})
    assert done.posterior.diagnostics().bounds == (0, 1)
