"""Jumps, kinks, bounds and tails: the truth is in the interval for nearly all seeds."""

from functools import cache

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

import bayeschaos as bc
from simulators import alike, fitted, holds, scored, width

SEEDS = range(10)
SQUARE, CUBE = (alike(bc.Uniform(0, 1), count) for count in (2, 3))
NORMALS = alike(bc.Normal(0, 1), 2)
NEAR_THE_BREAK = np.random.default_rng(0).uniform([0.58, 0], [0.62, 1], (300, 2))


def cliff(x):
    return 1 + 0.5 * x[:, 1] + 0.2 * x[:, 2] + 100 * (x[:, 0] > 0.85)


def step(x):
    return (x[:, 0] > 0.6) + 0.3 * x[:, 1]


def kink(x):
    return abs(x[:, 0] - 0.6) + 0.3 * x[:, 1]


def clipped(x):
    return np.maximum(0, x @ [1, 0.5])


def mild(x):
    return np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] ** 2 + 0.1 * x[:, 2]


def of_cliff(seed):
    post = fitted(cliff, CUBE, 40, seed)
    assert post.mean().value < post.y.max() / 4
    return (post.mean(), 16.35), (post.variance(), 1275.02)


def of_step(seed):
    post = fitted(step, SQUARE, 40, seed)
    between = post.probability(above=0.4, below=0.9)
    assert between.value < 1e-4
    assert holds(between, 0)
    return ((post.quantile(0.99), 1.2925),)


def of_clipped(seed):
    post = fitted(clipped, NORMALS, 40, seed)
    assert post.probability(below=-1e-300).interval() == (0, 0)
    assert post.quantile(0.05).interval() == (0, 0)
    falling = post.probability(above=[-0.001, 0, 1e-9, 0.001, 0.1]).value
    assert (np.diff(falling) <= 1e-12).all()
    return ((post.probability(above=0.001), stats.norm.sf(0.001 / 1.25**0.5)),)


def of_levelling_among_many(seed):
    x = NORMALS.sample(40, seed)
    others = [x @ [np.cos(k), np.sin(k)] + 0.02 * k * x.prod(1) for k in range(16)]
    post = bc.fit(NORMALS, x, np.column_stack([np.tanh(x @ [2, 1]), *others]), seed=seed)
    law = stats.norm(0, 5**0.5)
    variance = law.expect(lambda z: np.tanh(z) ** 2, epsabs=1e-12)
    return (post.variance()[0], variance), (post.quantile(0.999)[0], np.tanh(law.ppf(0.999)))


def of_decades(seed):
    laws = {"eta": bc.Uniform(-8, 8), "i": bc.LogUniform(0.01, 10), "a": bc.Uniform(0.3, 0.7)}

    def current(x):
        eta, i, a = x.T
        return i * (np.exp(a * eta) - np.exp((a - 1) * eta))

    post = fitted(current, bc.Inputs(laws), 60, seed)
    assert post.diagnostics().scale.startswith("asinh")
    return ((post.probability(above=1), 0.297),)


def of_scattered_growth(seed):
    x = NORMALS.sample(40, seed)
    y = np.exp(x @ [1.5, 0.5]) * np.random.default_rng(seed).normal(1, 0.1, 40)
    variance = bc.fit(NORMALS, x, y, noise="learn", seed=seed).variance()
    assert 45 < variance.value < 400
    return ((variance, np.exp(2.5) * np.expm1(2.5)),)


def sum_with(law, seed):
    return fitted(lambda x: x.sum(1), bc.Inputs({"x": law, "u": bc.Normal(0, 1)}), 40, seed)


def of_log_normal_input(seed):
    post, variance = (
        sum_with(bc.LogNormal(mu=0, sigma=1.5), seed),
        np.exp(2.25) * np.expm1(2.25) + 1,
    )
    return (post.variance(), variance), (post.sobol().first["u"], 1 / variance)


def of_student_input(seed):
    return ((sum_with(stats.t(3), seed).variance(), 4),)


def of_beam(seed):
    inputs = bc.Inputs({"load": bc.LogNormal(mean=1e3, std=300), "length": bc.Normal(2, 0.05)})
    post = fitted(lambda x: x[:, 0] * x[:, 1] ** 3 / 4.8e6, inputs, 40, seed)
    mean, square = (stats.norm(2, 0.05).moment(3 * k) / 4.8**k for k in (1, 2))
    return (post.mean(), mean / 1e3), (post.variance(), (1.09 * square - mean**2) / 1e6)


def bowl(x):
    a, b, c = np.transpose(x)
    return (
        np.exp(a * b) + np.sin(3 * c + a) ** 2 + 4 * (a - 0.4) ** 2 + 3 * (b - 0.6) ** 2 / (1 + c)
    )


@cache
def fit_of_history(seed):
    history = []
    optimize.minimize(
        lambda x: history.append(x.copy()) or bowl(x),
        np.random.default_rng(seed).random(3),
        method="Nelder-Mead",
        bounds=[(0, 1)] * 3,
        options={"maxfev": 60},
    )
    return bc.fit(CUBE, history, bowl(history), seed=seed)


def of_history(seed):
    return ((fit_of_history(seed).mean(), bowl(stats.qmc.Sobol(3, seed=0).random(2**14)).mean()),)


ROWS = [row for name, row in list(globals().items()) if name.startswith("of_")]


def test_statistics_hold_and_are_not_too_wide():
    half = []
    for row in ROWS:
        pairs = [pair for seed in SEEDS for pair in row(seed)]
        assert np.mean([holds(*pair) for pair in pairs]) >= 0.8, row.__name__
        half.append(np.mean([holds(*pair, 0.5) for pair in pairs]))
    assert 0.35 <= np.mean(half) <= 0.7


@pytest.mark.parametrize("function", [step, kink])
def test_intervals_hold_next_to_a_break_and_the_summary_places_it(function):
    fits = [fitted(function, SQUARE, 40, seed) for seed in SEEDS]
    truth = function(NEAR_THE_BREAK)
    assert np.mean([holds(post.predict(NEAR_THE_BREAK), truth) for post in fits]) >= 0.85
    for post in fits:
        (found,) = post.diagnostics().breaks
        assert found.point == {"x0": approx(0.6, abs=0.04)}
    assert "has a jump or a kink at x0 = 0." in str(fits[0])


def slanted(x):
    return mild(x) + 2 * (x[:, 0] + x[:, 1] > 1.1)


def curved(x):
    return np.where(x[:, 0] ** 2 + x[:, 1] ** 2 > 0.7, 2 + x[:, 0] * x[:, 2], mild(x) - 1)


def stairs(x):
    return mild(x) + 2 * (x[:, 0] > 0.35) + 3 * (x[:, 0] > 0.35) * (x[:, 1] > 0.5)


@pytest.mark.parametrize(("function", "count"), [(slanted, 1), (curved, 1), (stairs, 2)])
def test_boundaries_may_slant_bend_and_branch(function, count):
    points = CUBE.sample(300, 999)
    for seed in range(3):
        post = fitted(function, CUBE, 70, seed)
        assert len(post.diagnostics().breaks) == count
        assert np.median(abs(post(points) - function(points))) < 0.01
        assert scored(post, function)[1] > 0.95
        np.testing.assert_allclose(post(post.X), post.y, atol=0.01)


def test_a_smooth_output_has_no_break():
    assert not any(fitted(bowl, CUBE, 30, seed).diagnostics().breaks for seed in SEEDS)


def mild_gradient(x):
    return np.column_stack([2 * np.cos(2 * x[:, 0]), x[:, 1], np.full(len(x), 0.1)])


def floored(x):
    return np.maximum(mild(x), 0.7)


@pytest.mark.parametrize("function", [slanted, floored])
@pytest.mark.parametrize(
    "addition", ["gradients", "noise", "mean", "cheaper", "coregional", "diverged", "many runs"]
)
def test_breaks_and_bounds_work_with_everything_else(function, addition, tmp_path):
    x, points = CUBE.sample(400 if addition == "many runs" else 40), CUBE.sample(300, 999)
    y, options = {"y": function(x)}, {}
    if addition == "gradients":
        options["gradients"] = (mild_gradient(x) * (y["y"] != 0.7)[:, None])[:, None]
    if addition == "noise":
        options["noise"] = 1e-3
    if addition == "mean":
        options["observations"] = [bc.observe.mean(function(CUBE.sample(4000)).mean(), std=0.01)]
    if addition == "cheaper":
        options["prior"] = fitted(lambda x: 0.9 * mild(x) + 0.1 * x[:, 0], CUBE, 30)
    if addition == "coregional":
        y["other"], options["coregional"] = mild(x), True
    if addition == "diverged":
        y["y"][7] = 1e6
    post = bc.fit(CUBE, x, y, **options)
    found = post.diagnostics("y")
    assert found.breaks if function is slanted else found.censored > 5
    assert np.median(abs(post(points)[:, 0] - function(points))) < 0.01
    assert holds(post.predict(points)[:, 0], function(points)).mean() > 0.9
    post.save(tmp_path / "model.bcm")
    np.testing.assert_array_equal(
        bc.load(tmp_path / "model.bcm").predict(points).interval(), post.predict(points).interval()
    )
    assert post.suggest(2, output="y").shape == (2, 3)


def test_a_boundary_moves_with_new_runs_although_the_rest_is_held():
    post = fitted(step, SQUARE, 30)
    near = NEAR_THE_BREAK[:20]
    more = post.update(near, step(near), refit=False)
    np.testing.assert_allclose(more(near), step(near), atol=1e-3)
    assert width(more.mean()) < width(post.mean()) / 2


def test_equal_runs_leave_room_for_another_value():
    post = bc.fit(CUBE, CUBE.sample(20), np.zeros(20))
    assert post.variance().value == 0
    assert np.isnan(post.sobol().total.value).all()
    assert post.probability(above=0).interval() == (0, approx(3 / 20, rel=0.3))


def test_an_infinite_variance_is_reported_as_such():
    post = sum_with(stats.t(2), 0)
    assert post.variance().value == post.std().value == np.inf
    assert post.quantile(0.5).value == approx(0, abs=0.01)
    assert "whose variance is infinite" in str(post)
    inert = fitted(lambda x: np.sin(x[:, 1]), post.inputs, 40)
    assert inert.variance().value == approx((1 - np.exp(-2)) / 2, rel=0.05)


@pytest.mark.parametrize("setting", ["few runs", "cheaper", "field"])
def test_one_wild_run_is_named_and_changes_little(setting):
    x = CUBE.sample(40 if setting == "field" else 11)
    factors = np.linspace(1, 2, 20 if setting == "field" else 1)
    y = np.outer(mild(x), factors)
    y[3] = 1000
    cheaper = fitted(lambda x: 0.9 * mild(x) + 0.1 * x[:, 0], CUBE, 60)
    prior = cheaper if setting == "cheaper" else None
    post = bc.fit(CUBE, x, y, prior=prior)
    without = bc.fit(CUBE, np.delete(x, 3, 0), np.delete(y, 3, 0), prior=prior)
    points = CUBE.sample(300, 999)
    errors = [np.std(each(points)[:, 0] - mild(points)) for each in (post, without)]
    assert post.diagnostics(0).doubted == (3,)
    assert errors[0] < 1.5 * errors[1] + 1e-4
    assert post.mean().value[0] == approx(0.925, abs=0.02)


def test_the_check_of_crowded_runs_leaves_out_whole_clusters():
    points = CUBE.sample(500, 999)
    fits = [fit_of_history(seed) for seed in SEEDS]
    ratios = [np.std(post(points) - bowl(points)) / post.leave_one_out().rms for post in fits]
    assert 0.3 < np.median(ratios) < 3


def test_two_or_three_costly_runs_give_intervals_that_hold():
    discrepancies = [
        lambda x: 0.1 * x[:, 0],
        lambda x: 0.2 * np.sin(4 * x[:, 1]) * x[:, 2],
        lambda x: 0.3 * mild(x) ** 2,
        lambda x: x[:, 0] * x[:, 2] - 0.5,
    ]
    cheaper, points, held = fitted(mild, CUBE, 40), CUBE.sample(100, 999), []
    for off in discrepancies:
        for seed in range(8):
            post = fitted(
                lambda x, off=off: mild(x) + off(x), CUBE, 2 + seed % 2, seed, prior=cheaper
            )
            found, truth = post.predict(points), mild(points) + off(points)
            held.append([holds(found, truth, level).mean() for level in (0.95, 0.5)])
    wide, narrow = np.mean(held, axis=0)
    assert wide >= 0.85
    assert 0.3 <= narrow <= 0.7


def test_only_an_output_that_grows_without_bound_loses_its_moments():
    inputs = bc.Inputs({"x": stats.pareto(1.5), "u": bc.Normal(0, 1)})
    assert fitted(lambda x: np.maximum(5 - x @ [1, -0.3], 0), inputs, 40).variance().value < 2
    field = fitted(lambda x: np.outer(x[:, 0], np.linspace(0, 1, 20)) + x[:, 1:], inputs, 40)
    assert field.variance().value[[0, 19]] == approx([1, np.inf], rel=0.01)
    assert field.mean().value[19] < np.inf
    assert sum_with(stats.pareto(0.9), 0).mean().value == np.inf
    both = bc.Inputs({"x": stats.t(2), "u": bc.Normal(0, 1)})
    assert fitted(lambda x: abs(x[:, 0]) + x[:, 1], both, 40).variance().value == np.inf


def test_zeros_at_no_load_or_above_an_observation_are_no_bound():
    x = np.r_[SQUARE.sample(12, 1), [[0, 0.2], [0, 0.8]]]
    assert bc.fit(SQUARE, x, x[:, 0] * (x[:, 1] - 0.03))([1, 0]) == approx(-0.03, abs=1e-4)
    seen = [bc.observe.value([0.01, 0.99], -0.3)]
    post = fitted(lambda x: np.maximum(x @ [1, -1], 0), SQUARE, 30, observations=seen)
    assert post([0.01, 0.99]) == approx(-0.3, abs=0.01)


def test_noisy_repeats_that_stop_at_a_bound():
    x, held = np.repeat(SQUARE.sample(20), 3, 0), []
    for seed in range(5):
        y = np.maximum(x @ [1, -1] + np.random.default_rng(seed).normal(0, 0.2, 60), 0)
        post = bc.fit(SQUARE, x, y, noise="learn")
        held.append([holds(post.noise(), 0.2), holds(post.mean(), 1 / 6)])
    assert (np.mean(held, axis=0) >= 0.8).all()


def test_a_cheaper_simulator_may_have_its_jump_elsewhere():
    fits = (
        fitted(
            lambda x: step(x + 0.03), SQUARE, 20, seed + 10, prior=fitted(step, SQUARE, 40, seed)
        )
        for seed in range(5)
    )
    assert sum(holds(post.mean(), 0.589) for post in fits) >= 4


def test_a_jump_does_not_pass_for_gradients_of_the_wrong_sign():
    post = fitted(step, SQUARE, 40, gradients=np.tile([0, 0.3], (40, 1)))
    np.testing.assert_allclose(post(post.X), post.y, atol=1e-3)
