"""Curves from a study's simulator, and from files on the command line."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bayeschaos as bc
from bayeschaos.cli import main
from curve_shapes import INPUTS, POINTS, TIMES, X, error, pulse

SOLVER = """
import json, math, sys
at, height = map(float, sys.argv[1:])
times = [k / (60 + round(40 * at)) for k in range(61 + round(40 * at))]
values = [height * math.exp(-((t - at) / 0.06) ** 2) for t in times]
json.dump({"time": times, "listed": values, "top": height}, open("out.json", "w"))
print("time  printed")
for row in zip(times, values):
    print(*row)
"""


def in_threads(function, budget, **options):
    with ThreadPoolExecutor(4) as pool:
        return bc.study(function, INPUTS, budget, workers=4, executor=pool, **options)


def test_a_function_may_return_a_curve(tmp_path):
    done = in_threads(pulse, 16, initial=12, path=tmp_path / "s.sqlite")
    assert error(done.posterior, pulse) < 0.02
    assert done.to_frame().shape == (16, 83)
    assert_array_equal(done.runs[0].y[0].values, pulse(np.array([done.runs[0].x]))[0])
    again = in_threads(pulse, 16, initial=12, path=tmp_path / "s.sqlite")
    assert again.runs == done.runs


def test_curves_with_positions_beside_a_number_and_a_failure(tmp_path, capsys):
    def simulator(x):
        if x[0, 0] > 0.67:
            raise ValueError("it diverged")
        return {"T": (5 * TIMES, pulse(x)[0]), "top": x[0, 1]}

    path = tmp_path / "s.sqlite"
    done = in_threads(simulator, 16, initial=14, outputs=["T", "top"], output="T", path=path)
    assert any(run.failure for run in done.runs)
    assert_allclose(done.posterior["T"].positions, 5 * TIMES)
    assert_allclose(done.posterior["top"](POINTS), POINTS[:, 1], atol=1e-6)
    main(["status", str(path)])
    assert "T has been from" in capsys.readouterr().out


def test_a_program_writes_curves_as_json_and_as_a_table(tmp_path):
    (tmp_path / "solver.py").write_text(SOLVER)
    solver = bc.Command(
        [sys.executable, "-S", "{{here}}/solver.py", "{{at}}", "{{height}}"],
        base=tmp_path,
        outputs={
            "listed": {"file": "out.json", "positions": "time"},
            "printed": {"column": "printed", "positions": "time"},
            "top": {"file": "out.json"},
        },
    )
    post = bc.study(solver, INPUTS, 12, initial=12, workers=4).posterior
    assert_array_equal(post["listed"].y, post["printed"].y)
    assert error(post["listed"].at(TIMES), pulse) < 0.03


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    laws = (("at", 0.3, 0.7), ("height", 0.8, 1.2))
    lines = (f'{n} = {{ distribution = "uniform", lower = {a}, upper = {b} }}' for n, a, b in laws)
    (tmp_path / "in.toml").write_text("\n".join(["[inputs]", *lines]))
    runs = pd.DataFrame({"run": 11 + np.arange(12), "at": X[:12, 0], "height": X[:12, 1]})
    runs["mass"] = runs["at"] ** 2
    runs.to_csv("runs.csv", index=False)
    curves = [
        pd.DataFrame({"run": run, "time": TIMES, "T": y})
        for run, y in zip(runs["run"], pulse(X[:12]), strict=True)
    ]
    for curve in curves:
        curve[["time", "T"]].to_csv(f"out_{curve['run'][0]:03}.csv", index=False)
    pd.concat(curves).to_csv("curves.csv", index=False)
    runs.merge(pd.concat(curves)).sort_values(["time", "run"]).to_csv("long.csv", index=False)
    return tmp_path


def command(name, text):
    return main(
        [name, *text.split(), "--inputs", "in.toml", "--positions", "time", "--output", "T"]
    )


@pytest.mark.parametrize(
    "tables", ["runs.csv --curves out_{run:03}.csv", "runs.csv --curves curves.csv", "long.csv"]
)
def test_every_layout_gives_the_same_runs(files, tables, capsys):
    assert not command("analyze", f"{tables} --output mass --save m.bcm --json")
    post = bc.load("m.bcm")
    assert_array_equal(post.X, X[:12])
    assert_allclose(post["T"].y, pulse(X[:12]), atol=1e-14)
    assert_allclose(post["mass"].y, X[:12, 0] ** 2)
    assert json.loads(capsys.readouterr().out)["outputs"]["T[79]"]["position"] == [1]


@pytest.mark.parametrize("left", [None, "", "time,T\n"])
def test_a_run_without_its_curve_has_failed(files, left, capsys):
    (files / "out_013.csv").unlink()
    if left is not None:
        (files / "out_013.csv").write_text(left)
    assert not command("analyze", "runs.csv --curves out_{run:03}.csv")
    out, err = capsys.readouterr()
    assert "no curve: out_013.csv" in err
    assert "11 runs (1 more failed)" in out


@pytest.mark.parametrize(
    ("file", "text", "tables", "message"),
    [
        ("out_012.csv", "time,T\n0,1\n2,1\n1,1", "out_{run:03}.csv", "out_012.csv: the positions"),
        ("curves.csv", "run,time,T\n99,0,1", "curves.csv", "has the run 99"),
        ("none.csv", "", "absent_{run}.csv", "the first would be absent_11.csv"),
    ],
)
def test_bad_curve_files(files, file, text, tables, message, capsys):
    (files / file).write_text(text)
    assert command("analyze", f"runs.csv --curves {tables}")
    assert message in capsys.readouterr().err


def test_calibrating_against_a_measured_curve(files, capsys):
    times = np.linspace(0.2, 0.8, 25)
    measured = pulse(np.array([[0.45, 1.1]]), times)[0]
    pd.DataFrame({"time": times, "T": measured}).to_csv("m.csv", index=False)
    options = "long.csv --measured m.csv --measurement-noise 0.01 --samples 400 --json"
    assert not command("calibrate", options)
    found = json.loads(capsys.readouterr().out)["inputs"]
    assert found["at"]["low"] < 0.45 < found["at"]["high"] < 0.46
