"""Curves and fields: their alignment, gaps, positions, and what is derived from them."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from curve_shapes import INPUTS, POINTS, TIMES, X, error, exact, front, parting, pulse, ringing
from simulators import alike, holds


@pytest.fixture(scope="module")
def post():
    return bc.fit(INPUTS, X, pulse(X), positions=TIMES)


@pytest.fixture(scope="module")
def several():
    y = {"pulse": pulse(X), "mass": X[:, 0] ** 2, "heat": front(X)}
    return bc.fit(INPUTS, X, y, positions=TIMES, outputs={"heat": bc.Output(lower=0, unit="K")})


@pytest.mark.parametrize("function", [pulse, front, ringing, parting])
def test_moving_features_are_aligned_without_positions(function):
    post = bc.fit(INPUTS, X, function(X))
    assert post.diagnostics(40).timings > 0
    assert error(post, function) < 0.04
    assert "aligned" in str(post)


def test_intervals_hold_where_the_curves_vary():
    held = []
    for seed in range(6):
        x = INPUTS.sample(16, seed)
        for function in front, parting:
            found, truth = (
                bc.fit(INPUTS, x, function(x), seed=seed).predict(POINTS),
                function(POINTS),
            )
            shares = [holds(found, truth, level).mean(0) for level in (0.5, 0.95)]
            held.append(np.average(shares, 1, truth.var(0)))
    narrow, wide = np.mean(held, 0)
    assert wide > 0.92
    assert 0.4 < narrow < 0.8


def test_a_front_stays_within_its_two_levels():
    values = bc.fit(INPUTS, X, front(X))(POINTS)
    assert values.min() > 299
    assert (values.max(1) < front(POINTS).max(1) + 20).all()


def test_a_curve_that_does_not_move_is_not_aligned():
    y = np.sin(3 * TIMES) * X[:, :1] + TIMES * X[:, 1:] ** 2
    post = bc.fit(INPUTS, X, y, positions=TIMES)
    assert post.diagnostics(3).timings == 0
    assert_allclose(post(X), y, atol=1e-6)


def test_statistics_along_the_curve(post):
    mean, variance, of_at = exact(pulse)
    active = variance > 1e-3
    assert holds(post.mean(), mean)[active].mean() > 0.85
    assert holds(post.variance(), variance, 0.99)[active].mean() > 0.85
    assert_allclose(post.sobol().first.value[active, 0], (of_at / variance)[active], atol=0.003)
    assert post.sobol().aggregated.first["at"].value == approx(
        of_at.sum() / variance.sum(), abs=0.003
    )
    sample = pulse(INPUTS.sample(40_000))
    assert_allclose(post.quantile(0.9).value, np.quantile(sample, 0.9, 0), atol=0.03)


def test_draws_and_covariances_are_of_the_same_posterior():
    post = bc.fit(INPUTS, X[:12], ringing(X[:12]))
    draws = post.draw(1500)(POINTS[:1])[:, 0]
    std, covariance = post.predict(POINTS[0]).std, post.predict_covariance(POINTS[0])
    large = std > 0.2 * std.max()
    assert_allclose(draws.std(0)[large], std[large], rtol=0.3)
    assert_allclose(np.diag(covariance), std**2)
    sampled = np.corrcoef(draws[:, large].T)
    assert_allclose(
        covariance[large][:, large] / np.outer(std[large], std[large]), sampled, atol=0.3
    )


def test_gradients_and_functionals(post):
    step = np.array([1e-6, 0])
    slopes = (post(POINTS + step) - post(POINTS - step)) / 2e-6
    assert_allclose(post.gradient(POINTS)[..., 0], slopes, atol=0.02)
    by_height = post.predict(bc.linear.derivative(POINTS[0], "height"))
    assert_allclose(by_height.value, pulse(POINTS[:1])[0] / POINTS[0, 1], atol=0.02)
    assert_allclose(post.predict(bc.linear.mean()).value, exact(pulse)[0], atol=0.002)
    assert post.polynomial(40).mean() == approx(exact(pulse)[0][40], abs=0.002)
    assert post.coefficients().shape[1] == 2 + len(TIMES)


def test_it_is_read_between_its_positions(post):
    times = np.array([0.617, 0.3333, 0.5])
    between = post.at(times)
    assert_array_equal(between.positions, times)
    assert error(between, pulse, times) < 0.01
    assert_allclose(post.at(TIMES[5:9])(POINTS), post(POINTS)[:, 5:9], atol=1e-12)
    with pytest.raises(ValueError, match="outside those of the runs"):
        post.at([1.2])


def test_falling_and_uneven_positions():
    times = np.geomspace(1, 0.05, 90)
    assert error(bc.fit(INPUTS, X, pulse(X, times), positions=times), pulse, times) < 0.02


def test_a_field_in_space():
    places = np.random.default_rng(0).random((400, 2))

    def plate(x, at):
        return x[:, 1:] * np.sin(2 * at[:, 0] + x[:, :1]) + x[:, :1] ** 2 * at[:, 1]

    y = plate(X, places)
    y[3, ::7] = np.nan
    post = bc.fit(INPUTS, X, y, positions=places)
    assert_allclose(post(POINTS), plate(POINTS, places), atol=2e-3)
    others = np.array([[0.5, 0.5], [0.3, 0.6]])
    assert_allclose(post.at(others)(POINTS), plate(POINTS, others), atol=0.01)
    assert_allclose(post.at(places[7])(POINTS)[:, 0], post(POINTS)[:, 7], atol=1e-6)


def test_runs_with_six_percent_of_their_cells_missing_are_all_used():
    x = INPUTS.sample(40)
    y = pulse(x)
    y[np.random.default_rng(0).random(y.shape) < 0.06] = np.nan
    post = bc.fit(INPUTS, x, y)  # and no warning
    assert post.diagnostics(0).failed == ()
    assert error(post, pulse) < 0.01
    assert f"{np.isnan(y).sum()} of 3200 cells are gaps" in str(post)
    assert "40 runs" in str(post)


def test_a_row_of_nan_is_a_failed_run_and_runs_may_end_early():
    y = front(X)
    y[np.random.default_rng(0).uniform(0.75, 1.2, (len(X), 1)) < TIMES] = np.nan
    y[5] = np.nan
    with pytest.warns(bc.FailedRunsWarning, match="1 of 24 runs failed .* row 5"):
        post = bc.fit(INPUTS, X, y, positions=TIMES)
    assert error(post, front) < 0.04
    assert_array_equal(np.isnan(post.leave_one_out().residuals), np.isnan(y))


@pytest.mark.parametrize("length", [1, 12])
def test_a_run_that_ends_before_its_feature_does_no_harm(length):
    y = pulse(X)
    y[3, length:] = np.nan
    post = bc.fit(INPUTS, X, y)
    assert (post.diagnostics(0).too_short, post.diagnostics(0).failed) == ((3,), ())
    assert error(post, pulse) < 0.01
    assert "Too little of the curve is known in row 3" in str(post)


def cooling(x, t=TIMES):
    return 20 + 80 * x[:, 1:] * np.exp(-12 * x[:, :1] * t)


@pytest.mark.parametrize("gaps", ["one long run", "an event", "a position"])
def test_what_few_runs_show_is_uncertain(gaps):
    y = cooling(X)
    if gaps == "one long run":
        y[1:, 50:] = np.nan
    elif gaps == "an event":
        y[y < 25] = np.nan
    else:
        y[:, 9] = np.nan
    post = bc.fit(INPUTS, X, y, positions=TIMES)
    assert not post.diagnostics(0).doubted
    assert holds(post.predict(POINTS), cooling(POINTS)).mean() > 0.9
    assert holds(post.mean(), exact(cooling)[0], 0.99)[[9, 55, 62]].all()


def test_gaps_that_are_easily_filled_widen_little_in_any_order():
    y = cooling(X)
    y[12:, 60:] = np.nan
    assert bc.fit(INPUTS, X, y).predict(POINTS).std.max() < 0.3


def test_a_run_of_zeros_among_pulses_is_in_doubt():
    y = pulse(X)
    y[4] = 0
    post = bc.fit(INPUTS, X, y)
    assert post.diagnostics(0).doubted == (4,)
    assert error(post, pulse) < 0.01


def test_a_position_that_is_written_twice():
    times = np.insert(TIMES, 40, TIMES[40])
    assert error(bc.fit(INPUTS, X, pulse(X, times), positions=times), pulse, times) < 0.01
    step = bc.Curves([([0, 0.5, 0.5, 1], [0, 0, 1, 1])])
    assert_array_equal(step.at([0.25, 0.49, 0.5, 0.7]), [[0, 0, 1, 1]])


def test_the_error_of_interpolating_is_in_the_interval():
    def wave(x, at):
        return x[:, 1:] * np.sin(5 * at[:, 0] + x[:, :1]) + at[:, -1] ** 2

    mesh = np.reshape(np.meshgrid(np.linspace(0, 1, 10), np.linspace(0, 1, 90)), (2, -1)).T
    for places in np.linspace(0, 1, 12)[:, None], mesh:
        others = np.random.default_rng(0).random((40, places.shape[1]))
        found = bc.fit(INPUTS, X, wave(X, places), positions=places).at(others).predict(POINTS)
        assert holds(found, wave(POINTS, others)).mean() > 0.85
        assert found.std.mean() < 0.03


def test_new_curves_may_not_reach_past_the_fit(post):
    with pytest.raises(ValueError, match="reach past"):
        post.update(X[:1], bc.Curves([(2 * TIMES, pulse(X[:1])[0])]))


def test_measured_curves_count_each_reading_once(post):
    readings = [([0.4, 0.5, 0.5], [0.1, 0.9, 1.1]), ([0.45, 0.6], [0.5, 0.1])]
    found = bc.calibrate(post, bc.Curves(readings), noise=0.1, samples=400)
    assert "5 measurements" in str(found)


def test_each_run_on_its_own_grid():
    grids = [np.linspace(0, 1, 70 + 3 * k) ** (1 + k / 50) for k in range(len(X))]
    runs = [(t, pulse(x[None], t)[0]) for t, x in zip(grids, X, strict=True)]
    post = bc.fit(INPUTS, X[:20], bc.Curves(runs[:20])).update(X[20:], bc.Curves(runs[20:]))
    assert error(post.at(TIMES), pulse) < 0.01


def test_curves_that_share_their_positions_keep_them():
    curves = bc.Curves([([0, 1, 2], [5, 6, 7]), None, ([1, 0], [3, 2])])
    assert_array_equal(curves.positions, [0, 1, 2])
    assert_array_equal(curves.values, [[5, 6, 7], [np.nan] * 3, [2, 3, np.nan]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bc.Curves([([0, 1], [1])]), "curve 0 has 1 values"),
        (lambda: bc.Curves([None, ([0, 2, 1], [1, 2, 3])]), "curve 1 turn back at 1"),
        (lambda: bc.Curves([[1, 2, 3]]), "must be a pair"),
        (lambda: bc.Curves([None]), "no run has a curve"),
        (lambda: bc.fit(INPUTS, X, pulse(X), positions=TIMES[1:]), "79 positions for the 80"),
        (lambda: bc.fit(INPUTS, X, pulse(X), positions=TIMES * np.nan), "must be finite"),
        (lambda: bc.fit(INPUTS, X, {"a": pulse(X)}, positions={"b": TIMES}), "no curve in y"),
        (lambda: bc.fit(INPUTS, X[:2], pulse(X[:2])), "at least 3 distinct runs"),
    ],
)
def test_bad_curves(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_curves_and_numbers_from_one_run(several):
    assert error(several["pulse"], pulse) < 0.01
    assert error(several["heat"], front) < 0.04
    alone = bc.fit(INPUTS, X, X[:, 0] ** 2)
    assert_array_equal(several["mass"].predict(POINTS).interval(), alone.predict(POINTS).interval())
    assert several.mean()["heat"].shape == (80,)
    assert "heat at 1 [K]" in str(several)
    with pytest.raises(ValueError, match=r"take post\['heat'\]"):
        several.minimum(output="heat")


def test_curves_side_by_side_are_told_apart():
    post = bc.fit(INPUTS, X, np.column_stack([pulse(X), 50 + X[:, 0], front(X)]))
    assert [post.diagnostics(k).timings > 0 for k in (79, 80, 81)] == [True, False, True]
    assert_allclose(post(POINTS)[:, :80], pulse(POINTS), atol=0.02)


def test_derived_quantities_have_the_usual_statistics(post):
    def features(curves):
        area = np.trapezoid(curves, TIMES)
        return {"area": area, "centre": np.trapezoid(curves * TIMES, TIMES) / area}

    found = post.derive(features)
    area = 0.06 * np.sqrt(np.pi)
    assert_allclose(found.mean().value, [area, 0.5], rtol=1e-3)
    assert_allclose(found.sobol().total.value, [[0, 1], [1, 0]], atol=0.003)
    assert found.quantile(0.25)["centre"].value == approx(0.4, abs=1e-3)
    assert found["centre"].probability(above=0.6).value == approx(0.25, abs=0.003)
    assert holds(found.predict(POINTS[:40]), POINTS[:40, ::-1] * [area, 1]).mean() > 0.85
    assert "area: 24 runs" in str(found)
    assert found.maximum(output="centre").location["at"].value == approx(0.7, abs=0.01)


def test_a_function_of_named_outputs_and_of_a_plain_fit(several):
    ratio = several.derive(lambda out: out["heat"][:, -1] * out["mass"])
    assert_allclose(ratio(POINTS), front(POINTS)[:, -1] * POINTS[:, 0] ** 2, rtol=0.01)
    square = bc.fit(INPUTS, X, X[:, 0]).derive(np.square)
    assert holds(square.mean(), 0.25 + 0.4**2 / 12, 0.999)


def test_a_derived_posterior_cannot_be_saved_or_updated(post, tmp_path):
    peak = post.derive(lambda curves: curves.max(-1))
    with pytest.raises(ValueError, match="Save the fit itself"):
        peak.save(tmp_path / "peak.bcm")
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="update the fit itself"):
        peak.update(X, X[:, 0])
    with pytest.raises(ValueError, match="along the last axis"):
        post.derive(lambda curves: curves.max())
    with pytest.raises(ValueError, match="not finite"):
        post.derive(lambda curves: np.where(curves[:, 40] > 0.5, 1, np.nan))


def test_saving_keeps_all_of_it(several):
    again = pickle.loads(pickle.dumps(several))
    assert_array_equal(again.predict(POINTS).interval(), several.predict(POINTS).interval())
    assert_array_equal(again["heat"].positions, TIMES)
    assert again.output("heat[3]").unit == "K"


@pytest.mark.parametrize("refit", [True, False])
def test_more_runs_by_name(several, refit):
    x = POINTS[:8]
    more = several.update(
        x, {"heat": front(x), "mass": x[:, 0] ** 2, "pulse": pulse(x)}, refit=refit
    )
    assert_allclose(more["pulse"](x), pulse(x), atol=2e-3)
    assert error(more["heat"], front) < 0.04


def test_a_cheaper_curve_on_another_grid():
    coarse, x = np.linspace(0, 1, 60), INPUTS.sample(4, seed=3)
    cheap = bc.fit(INPUTS, X, 0.9 * pulse(X + np.array([0.01, 0]), coarse), positions=coarse)
    post = bc.fit(INPUTS, x, pulse(x), positions=TIMES, prior=cheap)
    assert error(post, pulse) < 0.2 * error(cheap.at(TIMES), pulse)
    assert holds(post.predict(POINTS), pulse(POINTS)).mean() > 0.9
    assert_array_equal(pickle.loads(pickle.dumps(post))(POINTS), post(POINTS))
    assert post.suggest_levels(2, [1, 10])[0].shape == (2, 2)
    with pytest.raises(ValueError, match="the same positions"):
        bc.fit(INPUTS, x, pulse(x), positions=TIMES, prior=bc.Cheaper(cheap, scale=1))


def test_noisy_curves_are_aligned_too():
    y = pulse(X) + 0.02 * np.random.default_rng(0).standard_normal((24, 80))
    post = bc.fit(INPUTS, X, y, noise="learn")
    assert error(post, pulse) < 0.08
    assert np.median(post.noise().value) == approx(0.02, rel=0.3)
    assert holds(post.predict(POINTS), pulse(POINTS)).mean() > 0.9


@pytest.mark.parametrize("cells", [slice(None), 11], ids=["run", "cell"])
def test_a_diverged_run_is_set_aside(cells):
    y = pulse(X)
    y[7, cells] = 1000
    post = bc.fit(INPUTS, X, y)
    assert post.diagnostics(0).doubted == (7,)
    assert post.diagnostics(0).failed == ()
    assert error(post, pulse) < 0.01


def test_bounds_hold_along_a_curve():
    def clipped(x, t=TIMES):
        return np.minimum(2 * pulse(x, t), 1.5)

    post = bc.fit(INPUTS, X, clipped(X), outputs=bc.Output(lower=0))
    assert post.diagnostics(40).bounds == (0, 1.5)
    for values in *post.predict(POINTS).interval(0.999), post.draw(20)(POINTS):
        assert 0 <= values.min() <= values.max() <= 1.5


def test_suggestions_go_where_a_curve_is_least_known():
    x = X[X[:, 0] < 0.55]
    assert bc.fit(INPUTS, x, parting(x)).suggest(1)[0, 0] > 0.6


def test_unlike_outputs_are_as_if_fitted_alone():
    cube = alike(bc.Uniform(-1, 1), 6)
    x, weights = cube.sample(16), np.random.default_rng(0).normal(size=(6, 18))
    y = np.tanh(x @ weights / 2) * np.geomspace(1, 1000, 18)
    together, points = bc.fit(cube, x, y), cube.sample(20, seed=1)
    lonely = np.flatnonzero((abs(np.corrcoef(y.T)) > 0.8).sum(0) == 1)[:3]
    assert len(lonely) == 3
    for k in lonely:
        assert_array_equal(together(points)[:, k], bc.fit(cube, x, y[:, k])(points))


def test_an_exact_output_borrows_nothing_from_a_rough_relative():
    y = X[:, 0] + X[:, 1] ** 2
    post = bc.fit(INPUTS, X, np.column_stack([y, y + 0.03 * np.sin(60 * X[:, 0])]))
    assert_allclose(post(POINTS)[:, 0], POINTS[:, 0] + POINTS[:, 1] ** 2, atol=1e-8)


@pytest.mark.parametrize(
    "function", [pulse, lambda x, t=TIMES: np.sin(3 * t + x[:, :1]) * x[:, 1:]]
)
def test_the_statistics_of_a_long_curve_are_those_of_a_short_one(function):
    times = np.linspace(0, 1, 79 * 40 + 1)
    post = bc.fit(INPUTS, X, function(X, times), positions=times)
    mean, variance, of_at = exact(function)
    assert_allclose(post.mean().value[::40], mean, atol=1e-3)
    assert_allclose(post.variance().value[::40], variance, atol=3e-3 * variance.max())
    first = post.sobol().first.value[::40, 0]
    assert_allclose(first * variance, of_at, atol=5e-3 * variance.max())
    assert str(post).startswith("3161 outputs")


def test_calibration_against_a_whole_curve(post):
    random, inside, shares = np.random.default_rng(0), [], []
    for x in POINTS[:12]:
        measured = pulse(x[None])[0] + 0.01 * random.standard_normal(80)
        found = bc.calibrate(post, measured, noise=0.01, samples=400, progress=shares.append)
        inside.append(found.credibility(x))
        assert found.x["at"].std < 0.002
    assert np.mean(np.less(inside, 0.95)) > 0.8
    assert 0.25 < np.mean(inside) < 0.75
    assert any(0 < share < 1 for share in shares)


def test_calibration_at_the_measurements_own_positions(post):
    times = np.linspace(0.1, 0.9, 37)
    measured = pulse(POINTS[:1], times)[0] + 0.01 * np.random.default_rng(0).standard_normal(37)
    found = bc.calibrate(post, bc.Curves([(times, measured)]), samples=400)
    assert holds(found.x, POINTS[0], 0.999).all()
    assert found.noise.value[0] == approx(0.01, rel=0.4)
    assert post.suggest(1, found).shape == (1, 2)


def test_pictures_along_the_positions(several, tmp_path):
    import matplotlib.pyplot as plt

    mean = bc.plot.bands(several, "heat").lines[0]
    assert_array_equal(mean.get_xdata(), TIMES)
    assert_allclose(mean.get_ydata(), exact(front, 200)[0], rtol=0.01)
    shares = bc.plot.sobol_along(several, "heat").lines
    assert [line.get_label() for line in shares] == ["at", "height"]
    assert shares[1].get_ydata()[-1] == approx(1, abs=0.01)
    plt.close("all")
