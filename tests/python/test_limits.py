"""Small probabilities, optima under limits, and crashes."""

import json

import numpy as np
import pytest
from scipy import stats

import bayeschaos as bc
from bayeschaos.cli import main

NORMALS = bc.Inputs({name: bc.Normal(0, 1) for name in "abc"})
SQUARE = bc.Inputs({name: bc.Uniform(0, 1) for name in "ab"})
CUBE = bc.Inputs({name: bc.Uniform(0, 1) for name in "abc"})
LAWS = "[inputs]\n" + "".join(
    f'{name} = {{ distribution = "uniform", lower = 0, upper = 1 }}\n' for name in "ab"
)
SLOPES = np.array([2, -1, 2]) / 3


@pytest.fixture(scope="module")
def planes():
    x = NORMALS.sample(20)
    return bc.fit(NORMALS, x, {"load": x @ SLOPES, "sag": x @ [1, 2, 0] / 5**0.5})


@pytest.mark.parametrize("p", [1e-6, 1e-9, 1e-12])
def test_the_far_tails_of_a_plane(planes, p):
    load, level = planes["load"], stats.norm.isf(p)
    assert load.probability(above=level).value / p == pytest.approx(1, abs=0.02)
    assert load.probability(below=-level).value / p == pytest.approx(1, abs=0.02)
    assert load.quantile([p, 1 - p]).value == pytest.approx([-level, level], abs=0.01)


def test_a_plane_fails_at_its_foot_and_by_its_squared_slopes(planes):
    found = planes.failure([bc.Limit("load", upper=5)])
    assert found.beta.value == pytest.approx(5, abs=0.01)
    assert found.design_points == pytest.approx(5 * SLOPES[None], abs=0.02)
    assert found.importance.value == pytest.approx(SLOPES**2, abs=0.02)
    assert "load is at most 5" in str(found)
    assert list(found.to_frame().index) == list("abc")
    assert "2.9e-07" in bc.plot.failure(found).get_title()


def test_systems_of_independent_limits(planes):
    limits, p = [bc.Limit("load", lower=-4, upper=4), bc.Limit(1, upper=4)], stats.norm.sf(4)
    either, both = planes.failure(limits), planes.failure(limits, all=True)
    assert either.probability.value / (3 * p) == pytest.approx(1, abs=0.03)
    assert both.probability.value / (2 * p**2) == pytest.approx(1, abs=0.05)
    assert (len(either.design_points), len(both.design_points)) == (3, 2)


def test_a_derived_quantity_has_limits(planes):
    total = planes.derive(lambda y: y["load"] + y["sag"])
    assert total.failure(bc.Limit(0, upper=4 * 2**0.5)).beta.value == pytest.approx(4, abs=0.02)


def test_a_limit_out_of_reach_is_never_broken():
    x = SQUARE.sample(12)
    found = bc.fit(SQUARE, x, x.sum(axis=1)).failure([bc.Limit(0, upper=3)])
    assert found.probability.interval()[1] < 1e-12
    assert "No point was found" in str(found)


@pytest.mark.parametrize("ends", [{"upper": 0}, {"lower": 0}])
def test_equal_runs_leave_room_for_a_failure(ends):
    found = bc.fit(SQUARE, SQUARE.sample(20), np.zeros(20)).failure([bc.Limit(0, **ends)])
    assert 0.02 < found.probability.interval()[1] < 0.3
    assert "extrapolation" in found.notes[0]


def test_runs_go_as_far_out_as_the_limit_lies():
    def load(x):
        return x @ SLOPES + 0.2 * np.sin(x[:, 0])

    x = NORMALS.sample(14)
    runs = bc.fit(NORMALS, x, load(x)).suggest(3, goal=[bc.Limit(0, upper=6)])
    assert np.linalg.norm(runs, axis=1).min() > 4.5


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda post: bc.Limit("load"), "needs lower= or upper="),
        (lambda post: bc.Limit("load", lower=2, upper=1), "lower < upper"),
        (lambda post: post.failure([bc.Limit("stress", upper=1)]), "load, sag"),
        (lambda post: post.failure([]), "no limits"),
        (
            lambda post: post.minimum(limits=[bc.Limit(0, upper=1), bc.Limit(0, lower=2)]),
            "contradict",
        ),
        (lambda post: post.failure([3.0]), "limits are such as"),
        (lambda post: post.minimum(limits=[bc.Limit(k, upper=1) for k in (0, 1)]), "none is left"),
        (lambda post: post.minimum(limits=bc.Limit(0, upper=1), average_over="a"), "averaged"),
        (lambda post: bc.Limit("load", upper=1, probability=0.999), "may be broken"),
        (lambda post: post.minimum(limits=bc.Limit(0, upper=1, probability=0.1)), "average_over"),
        (lambda post: post.minimum(output=0, limits=bc.Limit(0, upper=1)), "can have no limit"),
    ],
)
def test_bad_limits_are_refused(planes, ask, cause):
    with pytest.raises(ValueError, match=cause):
        ask(planes)


def disc(x):
    return {"cost": x.sum(axis=1), "gap": ((x - 0.8) ** 2).sum(axis=1)}


def test_an_optimum_on_a_limit_that_no_first_run_keeps():
    best = bc.minimize(disc, SQUARE, 16, initial=8, limits=[bc.Limit("gap", upper=0.05**2)])
    assert best.posterior.y[:8, 1].min() > 0.05**2
    assert best.feasible
    assert disc(best.x[None])["gap"] <= 0.05**2
    assert best.value == pytest.approx(1.6 - 0.05 * 2**0.5, rel=1e-3)
    assert best.extreme.value == pytest.approx(1.6 - 0.05 * 2**0.5, rel=1e-3)


def test_a_limit_that_cannot_be_met_gives_the_nearest_design():
    best = bc.minimize(disc, SQUARE, 12, limits=[bc.Limit("gap", upper=-1)])
    assert not best.feasible
    assert best.x == pytest.approx([0.8, 0.8], abs=0.2)
    assert "No run keeps the limits (gap is at most -1)" in str(best)


def test_a_front_keeps_its_limits():
    front = bc.minimize(
        lambda x: np.c_[x, x.sum(axis=1)], SQUARE, 14, limits=[bc.Limit(2, lower=1)]
    )
    assert front.value.shape[1] == 2
    assert front.x.sum(axis=1).min() >= 1
    assert (front.x.sum(axis=1) < 1.03).sum() >= 5
    for drawn in front.draw(3):
        assert drawn.value.sum(axis=1).min() == pytest.approx(1.005, abs=0.006)
    assert "No run keeps the limits" in str(front.posterior.pareto(limits=bc.Limit(2, lower=3)))


LOADED = bc.Inputs({"size": bc.Uniform(2, 20), "a": bc.Normal(0, 1), "b": bc.Normal(0, 1)})


def bar(x):
    return {"mass": x[:, 0] + x[:, 1] ** 2, "stress": (3 * x[:, 1] + 4 * x[:, 2]) / x[:, 0]}


@pytest.mark.parametrize(("lower", "p"), [(None, 1e-3), (-2, 1e-6)])
def test_a_design_keeps_its_limit_with_the_allowed_probability(lower, p):
    sides = 1 if lower is None else 2
    limit = bc.Limit("stress", lower=lower, upper=2, probability=p)
    best = bc.minimize(bar, LOADED, 28, batch=3, average_over=["b", "a"], limits=[limit])
    size = 2.5 * stats.norm.isf(p / sides)
    assert best.x[0] == pytest.approx(size, rel=0.01)
    assert best.value == pytest.approx(size + 1, rel=0.01)
    assert np.isnan(best.x[1:]).all()
    low, high = best.probabilities.interval(0.99)
    assert low[0] < sides * stats.norm.sf(best.x[0] / 2.5) < high[0] < 1.15 * p
    assert best.predicted
    assert "was not run" in str(best)
    strict = bc.Limit("stress", upper=0.1, probability=p)
    nearest = best.posterior.minimum(average_over=["a", "b"], limits=strict)
    assert not nearest.feasible
    assert nearest.x[0] > 15
    assert "No design is known to keep" in str(nearest)


def test_a_way_of_failing_that_no_first_run_shows_is_found():
    def excess(x):
        return np.maximum(x[:, 0] + x[:, 1] - 3 * 2**0.5, x[:, 1] - 3)

    x = NORMALS.sample(12) * [0.5, 1, 1]
    post = bc.fit(NORMALS, x, x[:, 1] - 3)
    assert np.array_equal(post.y, excess(x))
    for _ in range(3):
        x = post.suggest(4, goal=[bc.Limit(0, upper=0)])
        post = post.update(x, excess(x))
    assert (post.y > post.X[:, 1] - 2.9).any()


def test_a_study_takes_a_repeated_extreme_for_a_crash():
    def hill(x):
        return np.where(x[:, 0] > 0.7, -1e6, -((x - 0.5) ** 2).sum(axis=1))

    done = bc.study(hill, SQUARE, 14, goal="maximum")
    assert done.crash_value == -1e6
    assert "taken for a crash" in str(done)
    assert done.posterior.maximum().value > -1e-3
    assert min(run.y[0] for run in done.runs) == -1e6


def test_a_design_that_takes_separate_values():
    inputs = bc.Inputs({"size": bc.Discrete(range(1, 7), [1 / 6] * 6), "load": bc.Normal(0, 1)})
    x = inputs.sample(20)
    post = bc.fit(inputs, x, {"cost": x[:, 0], "gap": x[:, 1] - x[:, 0]})
    for p, size in (0.1, 2), (1e-2, 3), (1e-3, 4):
        limit = bc.Limit("gap", upper=0, probability=p)
        assert post.minimum(average_over="load", limits=limit).x[0] == size


def test_an_output_that_equals_its_limit_keeps_it():
    inputs = bc.Inputs({name: bc.Discrete([0, 1, 2], [0.4, 0.4, 0.2]) for name in "ab"})
    x = np.indices((3, 3)).reshape(2, -1).T
    post = bc.fit(inputs, x, x.sum(axis=1))
    assert post.failure(bc.Limit(0, upper=3)).probability.value == pytest.approx(0.04, abs=2e-3)
    assert "below 1e-12" in str(post.failure(bc.Limit(0, lower=0, upper=4)))


def test_likely_failures(planes):
    even = planes.failure(bc.Limit("load", upper=0))
    assert even.importance.value == pytest.approx(SLOPES**2, abs=0.02)
    assert planes.failure(bc.Limit("load", upper=-40)).probability.value > 1 - 1e-9


@pytest.mark.filterwarnings("ignore::bayeschaos.FailedRunsWarning")
def test_an_optimum_where_crashes_begin_is_as_uncertain_as_that_edge():
    x = SQUARE.sample(40)
    best = bc.fit(SQUARE, x, np.where(x[:, 0] < 0.3, np.nan, x.sum(axis=1))).minimum()
    low, high = best.extreme.interval()
    assert 0.2 < low < 0.3 < high < 0.4


def test_a_study_does_not_stop_on_an_extrapolation():
    def stiffening(x):
        return x[:, 0] + 3 * np.maximum(x[:, 0] - 2.5, 0)

    limits = [bc.Limit(0, upper=4.5)]
    done = bc.study(stiffening, NORMALS, 24, initial=10, goal=limits, relative_width=0.2)
    assert done.posterior.failure(limits).beta.value == pytest.approx(3, abs=0.1)


def test_a_study_narrows_the_chance_of_breaking_a_limit():
    limits = [bc.Limit(0, upper=4)]
    done = bc.study(lambda x: x @ SLOPES, NORMALS, budget=30, goal=limits, relative_width=0.1)
    assert done.reached
    assert "breaking the limits, to a 95% interval of relative width 0.1" in str(done)
    assert np.ptp(done.posterior.failure(limits).probability.interval()) < 0.1 * stats.norm.sf(4)


@pytest.mark.parametrize("mark", [np.nan, 1e6])
def test_an_optimum_beside_crashes(mark):
    def bowl(x):
        return np.where(x[:, :2].sum(axis=1) > 1.1, mark, ((x - [0.55, 0.5, 0.3]) ** 2).sum(axis=1))

    best = bc.minimize(bowl, CUBE, 35, initial=12)
    assert best.value < 1e-3
    assert np.isnan(best.posterior.y[12:]).mean() < 1 / 3
    assert ("1e+06, which was taken for a crash" in str(best)) == (mark == 1e6)


@pytest.mark.filterwarnings("ignore::bayeschaos.FailedRunsWarning")
def test_the_summary_leads_with_the_chance_of_a_crash():
    x = CUBE.sample(40)
    post = bc.fit(CUBE, x, np.where(x[:, 0] > 0.7, np.nan, x[:, 0]))
    low, high = post.crash_probability().interval()
    assert 0.2 < low < 0.3 < high < 0.4
    first, second = str(post).splitlines()[:2]
    assert float(first.rstrip(".").partition("mostly where a is above ")[2]) == pytest.approx(
        0.7, abs=0.03
    )
    assert "as if no run crashed" in second
    assert post.suggest(4)[:, 0].max() < 0.72


def test_limits_on_the_command_line(tmp_path, capsys):
    x, runs, laws = SQUARE.sample(12), tmp_path / "runs.csv", tmp_path / "inputs.toml"
    np.savetxt(runs, np.c_[x, x.sum(axis=1)], delimiter=",", header="a,b,y", comments="")
    laws.write_text(LAWS)
    given = [str(runs), "--inputs", str(laws), "--output", "y", "--limit", "y <= 1.99"]
    page = tmp_path / "page.html"
    assert main(["analyze", *given, "--limit", "y>0.02", "--json", "--report", str(page)]) == 0
    found = json.loads(capsys.readouterr().out)["failure"]
    assert found["probability"]["value"] == pytest.approx(2.5e-4, rel=0.03)
    assert found["design_points"][0] == pytest.approx({"a": 0.01, "b": 0.01}, abs=1e-3)
    assert "any of the limits is 1 in" in page.read_text(encoding="utf-8")
    assert main(["suggest", *given]) == 0
    assert sum(map(float, capsys.readouterr().out.splitlines()[1].split(",")[:2])) > 1.9


def test_limits_in_a_study_file(tmp_path, capsys):
    (tmp_path / "model.py").write_text("def f(x):\n    return [[x.sum(), x.prod()]]\n")
    study = tmp_path / "study.toml"
    study.write_text(
        '[study]\nbudget = 12\n[simulator]\nfunction = "model.py:f"\noutputs = ["cost", "area"]\n'
        f"[limits]\narea = {{ lower = 0.25 }}\n{LAWS}"
    )
    assert main(["minimize", str(study), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["optimum"]
    assert found["feasible"]
    assert found["value"] == pytest.approx(1, abs=0.01)
    study.write_text(study.read_text().replace("area = {", "stress = {"))
    assert main(["run", str(study)]) != 0
    assert "cost, area" in capsys.readouterr().err
