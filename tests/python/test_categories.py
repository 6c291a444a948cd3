"""Inputs that are categories or whole numbers."""

import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

import bayeschaos as bc
from bayeschaos.cli import main

SIZES = {"steel": 1.0, "brass": 3.0, "=oak": 0.5, "304": 1.1}
INPUTS = bc.Inputs({"a": bc.Uniform(0, 1), "metal": bc.Categorical(SIZES), "n": bc.Integer(2, 6)})
LAWS = """[inputs]
a = { distribution = "uniform", lower = 0, upper = 1 }
metal = { distribution = "categorical", values = ["steel", "brass", "=oak", "304"] }
n = { distribution = "integer", lower = 2, upper = 6 }
"""


def sag(x):
    a, metal, n = x.T
    return np.array([SIZES[each] for each in metal]) * (1 + np.sin(5 * a) / 2) + (n - 3.8) ** 2 / 10


@pytest.fixture(scope="module")
def post():
    x = INPUTS.sample(40)
    return bc.fit(INPUTS, x, sag(x))


def test_categories_go_in_and_come_out_by_name(post):
    assert set(post.X[:, 1]) == set(SIZES)
    assert post.X[:, 0].dtype == float
    truth = 3 * (1 + np.sin(1) / 2) + 0.004
    frame = pd.DataFrame({"metal": ["brass"], "n": [4], "a": [0.2]})
    for point in [0.2, "brass", 4], {"metal": "brass", "a": 0.2, "n": 4}, frame:
        assert post(point) == pytest.approx(truth, rel=0.02)
    assert post.suggest(1)[0, 1] in SIZES
    again = pickle.loads(pickle.dumps(post))
    assert again.inputs["metal"].values == list(SIZES)
    assert np.array_equal(again(post.X), post(post.X))


def test_categories_have_indices_and_effects(post):
    x = INPUTS.sample(40_000)
    y = sag(x)
    means = [y[x[:, 1] == name].mean() for name in SIZES]
    assert post.sobol().first["metal"].value == pytest.approx(np.var(means) / y.var(), abs=0.01)
    effect = post.main_effect("metal")
    assert list(effect.x) == list(SIZES)
    assert effect.value == pytest.approx(means, abs=0.02)
    assert [t.get_text() for t in bc.plot.main_effect(post, "metal").get_xticklabels()] == list(
        SIZES
    )
    assert post.under({"metal": "brass"}).mean().value == pytest.approx(means[1], abs=0.02)
    mostly = bc.Categorical(["304", "steel"], {"steel": 0.9, "304": 0.1})
    assert post.under({"metal": mostly}).mean().value == pytest.approx(
        0.9 * means[0] + 0.1 * means[3], abs=0.02
    )


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda post: post([0.2, "gold", 4]), "no category 'gold'"),
        (lambda post: post.predict([0.2, 1.5, 4]), "not a value of Categorical"),
        (lambda post: post([0.2, "steel", 4.5]), "not a value of Integer"),
        (lambda post: post.under({"metal": "gold"}), "no category 'gold'"),
        (lambda post: bc.fit(INPUTS, post.X, post.y, degree=2), "no order"),
        (lambda post: bc.Inputs(dict(INPUTS), {("a", "metal"): 0.5}), "no order"),
        (lambda post: bc.Categorical(["a", "a"]), "twice"),
        (lambda post: bc.Categorical(["a", 2]), "all numbers"),
        (lambda post: bc.Integer(1, 2.5), "whole numbers"),
        (lambda post: bc.quadrature.tensor(INPUTS, [3, 4, 3]), "between the values of 'n'"),
    ],
)
def test_what_is_no_value_is_refused(post, ask, cause):
    with pytest.raises(ValueError, match=cause):
        ask(post)


@pytest.mark.parametrize("law", [bc.Categorical(range(4)), bc.Integer(0, 3)])
def test_a_coded_material_has_nothing_between_its_codes(law):
    inputs = bc.Inputs({"material": law, "a": bc.Uniform(0, 1)})
    x = inputs.sample(24)
    post = bc.fit(inputs, x, np.take([3, 1, 4, 2], x[:, 0].astype(int)) + x[:, 1])
    assert post.predict([2, 0.5]).value == pytest.approx(4.5, abs=0.01)
    with pytest.raises(ValueError, match=r"is 1\.5"):
        post.predict([1.5, 0.5])


def test_a_category_with_no_run_is_as_open_as_the_others_differ():
    inputs = bc.Inputs({"kind": bc.Categorical(range(6)), "a": bc.Uniform(0, 1)})
    x = inputs.sample(36)
    x = x[x[:, 0] != 3]
    post = bc.fit(inputs, x, x[:, 0] + x[:, 1])
    assert post.predict([3, 0.5]).std > 1
    assert "No run has kind = 3" in str(post)


def test_categories_that_behave_alike_learn_from_each_other():
    inputs = bc.Inputs({"kind": bc.Categorical(range(6)), "a": bc.Uniform(0, 1)})
    x = inputs.sample(60)
    x = x[(x[:, 0] != 4) | (x[:, 1] < 0.4)]

    def two_families(x):
        return np.where(x[:, 0] % 3 == 1, np.sin(7 * x[:, 1]), x[:, 1] ** 2)

    assert bc.fit(inputs, x, two_families(x))([4, 0.8]) == pytest.approx(np.sin(5.6), abs=0.05)


def test_rare_categories_have_their_weight():
    inputs = bc.Inputs(
        {"kind": bc.Categorical(list("pqr"), [0.9, 0.09, 0.01]), "a": bc.Uniform(0, 1)}
    )
    x = inputs.sample(20)
    post = bc.fit(inputs, x, x[:, 1] + 10 * (x[:, 0] == "r"))
    assert post.mean().value == pytest.approx(0.6, abs=0.02)


def test_minimize_chooses_among_them():
    best = bc.minimize(sag, INPUTS, 26)
    assert list(best.x[1:]) == ["=oak", 4]
    assert best.value == pytest.approx(0.254, abs=0.002)
    assert best.categories["metal"]["=oak"] > 0.9
    assert "metal = =oak" in str(best)


def test_a_table_and_a_template_hold_names(tmp_path, capsys):
    laws, runs = tmp_path / "inputs.toml", tmp_path / "runs.csv"
    laws.write_text(LAWS)
    assert main(["design", "--inputs", str(laws), "--runs", "30", "--out", str(runs)]) == 0
    table = pd.read_csv(runs)
    assert set(table["metal"]) == {"steel", "brass", "'=oak", "304"}
    table.assign(y=sag(INPUTS.sample(30))).to_csv(runs, index=False)
    given = [str(runs), "--inputs", str(laws), "--output", "y"]
    assert main(["analyze", *given, "--json", "--report", str(tmp_path / "page.html")]) == 0
    assert (
        json.loads(capsys.readouterr().out)["outputs"]["y"]["sobol"]["first"]["metal"]["value"]
        > 0.6
    )
    assert main(["suggest", *given]) == 0
    assert capsys.readouterr().out.splitlines()[1].split(",")[1].lstrip("'") in SIZES
    runs.write_text(runs.read_text().replace("brass", "bras", 1))
    assert main(["analyze", *given]) == 1
    assert "'bras' is not one of the categories" in capsys.readouterr().err

    script = "import sys; print(len(sys.argv[1]) + int(sys.argv[2]) + float(sys.argv[3]))"
    command = bc.Command([sys.executable, "-c", script, "{{metal}}", "{{n}}", "{{a}}"])
    for simulator, name in (
        (command, "command"),
        (lambda x: len(x[0, 1]) + x[:, 2] + x[:, 0], "function"),
    ):
        done = bc.study(simulator, INPUTS, 5, path=tmp_path / name)
        assert [run.y[0] for run in done.runs] == pytest.approx(
            [len(r.x[1]) + r.x[2] + r.x[0] for r in done.runs]
        )
    reordered = {**INPUTS, "metal": bc.Categorical(sorted(SIZES))}
    with pytest.raises(ValueError, match="its categories were"):
        bc.study(command, reordered, 6, path=tmp_path / "command")
