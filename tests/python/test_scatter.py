"""Random simulators, whose scatter is part of the output."""

import json
import pickle

import numpy as np
import pytest
from scipy import stats

import bayeschaos as bc
from bayeschaos.cli import main

SQUARE = bc.Inputs({name: bc.Uniform(0, 1) for name in "ab"})


def widening(seed, points=30, repeats=5):
    x = SQUARE.sample(points, seed).repeat(repeats, axis=0)
    return x, x[:, 0] + (0.1 + 0.4 * x[:, 1]) * np.random.default_rng(seed).normal(size=len(x))


def holds(estimate, truth, level=0.95):
    low, high = estimate.interval(level)
    return np.all((low <= truth) & (truth <= high))


@pytest.fixture(scope="module")
def wide():
    return bc.fit(SQUARE, *widening(0, 60, 20))


def test_repeats_that_disagree_put_the_scatter_in_the_variance():
    held = []
    for seed in range(12):
        post = bc.fit(SQUARE, *widening(seed))
        found = (post.variance(), 0.18667), (post.sobol().scatter, 0.5536), (post.mean(), 0.5)
        held.append([[holds(*pair, level) for pair in found] for level in (0.95, 0.5)])
    wide, narrow = np.mean(held, axis=(0, 2))
    assert wide > 0.85
    assert 0.3 < narrow < 0.75


def test_the_inputs_and_the_scatter_share_the_whole_variance(wide):
    indices = wide.sobol()
    assert indices.scatter.value == pytest.approx(0.5536, abs=0.04)
    assert indices.first.value == pytest.approx([0.4464, 0], abs=0.04)
    assert indices.shapley.draws.sum(axis=1) + indices.scatter.draws == pytest.approx(1)
    assert indices.group("a", "b").total.value == pytest.approx(1 - indices.scatter.value, abs=0.01)
    assert "scatter's share" in str(wide)
    assert "(scatter)" in [each.get_text() for each in bc.plot.sobol(wide).get_yticklabels()]


def test_tails_and_limits_have_the_scatter_and_predictions_do_not(wide):
    a, b = SQUARE.sample(20_000).T
    for level in 1.2, 2.0:
        truth = stats.norm.sf(level, a, 0.1 + 0.4 * b).mean()
        assert holds(wide.probability(above=level), truth, 0.99)
        assert holds(wide.failure(bc.Limit(0, upper=level)).probability, truth, 0.99)
    assert wide.predict([0.5, 0.9]).std < 0.05
    assert wide.simulate([0.5, 0.9], 4000).std() == pytest.approx(0.46, rel=0.1)


def test_declared_noise_is_left_out_and_both_spreads_are_shown():
    x, y = widening(1)
    for noise in "learn", 0.1 + 0.4 * x[:, 1]:
        post = bc.fit(SQUARE, x, y, noise=noise)
        assert holds(post.variance(), 1 / 12)
        assert post.sobol().scatter.value == 0
        line = next(line for line in str(post).splitlines() if "with noise" in line)
        assert float(line.split()[4]) == pytest.approx(0.18667**0.5, rel=0.1)


def test_the_shape_of_the_scatter_follows_the_inputs():
    x, random = SQUARE.sample(150).repeat(8, axis=0), np.random.default_rng(0)
    y = x[:, 0] + np.sign(x[:, 1] - 0.5) * (random.exponential(size=len(x)) - 1)
    runs = bc.fit(SQUARE, x, y).simulate([[0.5, 0.1], [0.5, 0.9]], 4000)
    left, right = stats.skew(runs)
    assert left < -1
    assert right > 1


def test_a_prediction_is_of_the_mean_although_the_scatter_is_skewed():
    x, random = SQUARE.sample(300), np.random.default_rng(0)
    post = bc.fit(SQUARE, x, np.exp(2 * x[:, 0] + 0.7 * random.normal(size=300)), noise="random")
    assert np.mean(post(x) / np.exp(2 * x[:, 0] + 0.245)) == pytest.approx(1, abs=0.1)
    assert post.quantile(0.01).value == pytest.approx(0.38, abs=0.15)


def test_counts_stay_whole_and_keep_their_bound():
    x = SQUARE.sample(40).repeat(5, axis=0)
    y = np.random.default_rng(0).poisson(0.3 + 3 * x[:, 0])
    post = bc.fit(SQUARE, x, y)
    runs = post.simulate(x[:20])
    assert runs.min() == 0
    assert np.array_equal(runs, runs.round())
    assert post.probability(below=0).value == pytest.approx((y == 0).mean(), abs=0.02)


def test_outputs_keep_the_dependence_of_their_scatter():
    x, y = widening(2)
    post = bc.fit(SQUARE, x, {"y": y, "twice": 2 * y + x[:, 1], "exact": x[:, 1]})
    assert post.sobol().scatter["exact"].value == 0
    gap = post.derive(lambda y: y["twice"] - 2 * y["y"])
    assert gap.std().value == pytest.approx(12**-0.5, rel=0.25)
    assert holds(post.derive(lambda y: y["y"] ** 2).mean(), 0.25 + 0.18667)


def test_a_random_curve():
    x, t = SQUARE.sample(30).repeat(4, axis=0), np.linspace(0, 1, 30)
    shifts = np.random.default_rng(0).normal(size=(len(x), 1))
    post = bc.fit(SQUARE, x, x[:, :1] * np.sin(3 * t) + 0.3 * shifts * t, positions=t)
    assert post.std().value == pytest.approx(
        np.sqrt(np.sin(3 * t) ** 2 / 12 + 0.09 * t**2), abs=0.04
    )


def test_suggestions_are_repeats_or_new_points(wide):
    few = bc.fit(SQUARE, *widening(3, 12, 3))
    known = [(point == few.X).all(axis=1).any() for point in few.suggest(12)]
    assert 0 < sum(known) < 12
    assert len(wide.suggest(2, goal=[bc.Limit(0, upper=1.8)])) == 2


def test_a_saved_model_keeps_its_meaning(wide):
    again = pickle.loads(pickle.dumps(wide))
    assert again.variance().value == pytest.approx(wide.variance().value, rel=1e-6)
    assert again.diagnostics().random


def test_scatter_on_the_command_line(tmp_path, capsys):
    runs, laws = tmp_path / "runs.csv", tmp_path / "inputs.toml"
    np.savetxt(
        runs, np.column_stack(widening(4, 80, 1)), delimiter=",", header="a,b,y", comments=""
    )
    laws.write_text(
        "[inputs]\n"
        + "".join(f'{n} = {{ distribution = "uniform", lower = 0, upper = 1 }}\n' for n in "ab")
    )
    found = {}
    for noise in "random", "learn":
        assert (
            main(
                [
                    "analyze",
                    str(runs),
                    "--inputs",
                    str(laws),
                    "--output",
                    "y",
                    "--noise",
                    noise,
                    "--json",
                ]
            )
            == 0
        )
        found[noise] = json.loads(capsys.readouterr().out)["outputs"]["y"]
    assert found["random"]["scatter_share"]["value"] == pytest.approx(0.55, abs=0.2)
    assert found["learn"]["std_with_noise"]["value"] == pytest.approx(
        found["random"]["std"]["value"], rel=0.1
    )
    assert found["learn"]["scatter_share"] is found["random"]["std_with_noise"] is None


def _repeated_runs():
    inputs = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Uniform(0, 1)})
    return inputs, inputs.sample(40).repeat(5, axis=0), np.random.default_rng(0)


@pytest.mark.parametrize("noise", ["random", None])
def test_a_rare_outcome_is_not_taken_for_diverged_runs(noise):
    inputs, x, random = _repeated_runs()
    y = x[:, 0] + 0.1 * random.normal(size=200) + 10 * (np.arange(200) % 33 == 7)
    low, high = bc.fit(inputs, x, y, noise=noise).probability(above=5).interval()
    assert 0.003 < low < 0.03 < high < 0.1


def test_a_curved_function_of_random_runs_has_no_prediction():
    inputs, x, random = _repeated_runs()
    post = bc.fit(inputs, x, 2 * x[:, 0] + 0.5 * random.normal(size=200), noise="random")
    assert post.derive(lambda y: 3 * y + 1)(x[0]) == pytest.approx(3 * post(x[0]) + 1)
    above = post.derive(lambda y: 1.0 * (y > 1))
    assert above.mean().value == pytest.approx(0.5, abs=0.06)
    assert "mean" in str(above)
    for ask in above, above.predict, lambda _: above.minimum(), lambda _: above.main_effect("a"):
        with pytest.raises(ValueError, match="not linear"):
            ask(x[0])


def test_runs_keep_to_the_values_that_they_show():
    inputs, x, random = _repeated_runs()
    positive = bc.fit(inputs, x, np.exp(2 * x[:, 0] + random.normal(size=200)), noise="random")
    assert positive.quantile(0.001).value > 0
    coin = bc.fit(inputs, x, 1.0 * (random.random(200) < 0.1 + 0.8 * x[:, 0]), noise="random")
    assert set(coin.simulate([0.8, 0.5], 2000)) == {0, 1}


def test_a_study_of_few_points_repeats_them():
    random = np.random.default_rng(0)
    done = bc.study(
        lambda x: x[:, 0] + random.normal(size=len(x)),
        {"n": bc.Integer(1, 3)},
        budget=12,
        noise="random",
    )
    assert (done.reason, len(done.runs)) == ("budget", 12)
