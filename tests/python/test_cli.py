import fcntl
import json
import os
import pty
import struct
import subprocess
import sys
import termios

import numpy as np
import pandas as pd
import pytest

import bayeschaos as bc
from bayeschaos.cli import main
from simulators import smooth, smooth_gradient

TOML = """[inputs]
a = { distribution = "uniform", lower = -1, upper = 1 }
b = { distribution = "normal", mean = 0, std = 0.5 }
c = { distribution = "Log-Normal", mean = 1, std = 0.2 }
"""


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inputs.toml").write_text(TOML)
    x = bc.read_inputs("inputs.toml").sample(20)
    return pd.DataFrame({"lift": smooth(x), "c": x[:, 2], "a": x[:, 0], "b": x[:, 1]})


ARGUMENTS = ["analyze", "runs.csv", "--inputs", "inputs.toml", "--output", "lift"]


def analyze(capsys, frame, *more):
    frame.to_csv("runs.csv", index=False)
    return main([*ARGUMENTS, *more]), *capsys.readouterr()


def test_it_prints_the_posterior(capsys, frame):
    post = bc.fit(bc.read_inputs("inputs.toml"), frame, frame["lift"])
    assert analyze(capsys, frame) == (0, f"{post}\n", "")
    found = json.loads(analyze(capsys, frame, "--json")[1])["outputs"]["lift"]
    low, high = post.mean().interval()
    assert found["mean"] == {
        "value": post.mean().value,
        "std": post.mean().std,
        "low": low,
        "high": high,
    }
    assert found["sobol"]["total"]["b"]["value"] == post.sobol().total["b"].value


def test_failed_runs_are_named_by_their_row_in_the_file(capsys, frame):
    frame.loc[[2, 9], "lift"] = np.nan
    status, out, _ = analyze(capsys, frame)
    assert status == 0
    assert "18 runs (2 more failed)" in out
    assert "rows 4, 11" in out
    found = json.loads(analyze(capsys, frame, "--json")[1])["outputs"]["lift"]
    assert found["runs"] == {
        "used": 18,
        "distinct": 18,
        "with_gradients": 0,
        "at_a_bound": 0,
        "failed_rows": [4, 11],
    }


def test_undefined_indices_are_null(capsys, frame):
    found = json.loads(analyze(capsys, frame.assign(lift=3), "--json")[1])["outputs"]["lift"]
    assert found["sobol"]["first"]["a"]["value"] is None


def test_noise_options(capsys, frame):
    frame["spread"] = 0.1
    assert analyze(capsys, frame, "--noise", "0.1") == analyze(
        capsys, frame, "--noise-column", "spread"
    )
    assert "noise (std)" in analyze(capsys, frame, "--noise", "learn")[1]


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("a", 40, "runs.csv: row 7: input 'a' is 40"),
        ("b", np.nan, "runs.csv: row 7: input 'b' is missing"),
        ("lift", np.inf, "runs.csv: row 7: the output is inf"),
    ],
)
def test_bad_cells(capsys, frame, column, value, cause):
    frame.loc[5, column] = value
    status, out, err = analyze(capsys, frame)
    assert (status, out) == (1, "")
    assert cause in err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[inputs]", "", "no [inputs] table"),
        ("lower = -1", "lower = -1,5", "line 2"),
        ("lower = -1", "lower = 3", "input 'a': Uniform(3, 1)"),
        ("lower = -1", 'lower = "low"', "input 'a': lower must be a number"),
        ("std = 0.5", "sd = 0.5", "normal takes mean, std, but was given mean, sd"),
        ('"normal"', '"nromal"', "'nromal' is not"),
    ],
)
def test_bad_inputs_files(capsys, frame, tmp_path, old, new, cause):
    (tmp_path / "inputs.toml").write_text(TOML.replace(old, new))
    status, _, err = analyze(capsys, frame)
    assert status == 1
    assert cause in err


def test_a_missing_file_has_no_traceback(frame):
    done = subprocess.run(
        [sys.executable, "-m", "bayeschaos", *ARGUMENTS], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (
        1,
        "bayeschaos: error: runs.csv: No such file or directory\n",
    )


def test_long_work_shows_a_bar_on_a_terminal():
    code = """
import time
from bayeschaos._progress import Bar
with Bar("fitting") as progress:
    time.sleep(0.7)
    progress(0.5)
"""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    subprocess.run([sys.executable, "-c", code], stderr=theirs, check=True)
    assert b"fitting: 1 s  50%" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_several_outputs_by_name_and_pattern(capsys, frame):
    frame = frame.assign(cell1=frame["a"], cell2=frame["b"], other=0)
    found = json.loads(analyze(capsys, frame, "--output", "cell*", "--json")[1])
    assert list(found["outputs"]) == ["lift", "cell1", "cell2"]
    assert sum(
        share["value"] for share in found["aggregated"]["shapley"].values()
    ) == pytest.approx(1)


def test_saving_replaces_no_file_unasked(capsys, frame):
    files = ("--save", "model.bcm", "--coefficients", "terms.csv")
    _, out, _ = analyze(capsys, frame, *files)
    assert f"{bc.load('model.bcm')}\n" == out
    assert pd.read_csv("terms.csv")["coefficient_lift"][0] == pytest.approx(
        bc.load("model.bcm").mean().value[0]
    )
    assert "model.bcm exists" in analyze(capsys, frame, *files)[2]
    assert analyze(capsys, frame, *files, "--force")[0] == 0


def test_every_kind_of_input_in_the_file(frame, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "measured.csv").write_text("Other;Depth\n1;0,5\n2;1,5\n3;\n")
    (tmp_path / "study" / "inputs.toml").write_text("""[inputs]
a = { distribution = "gamma", a = 3, scale = 2 }
b = { distribution = "normal", mean = 0, std = 1, lower = 0 }
c = { distribution = "empirical", file = "measured.csv", column = "depth" }
d = { distribution = "discrete", values = [3, 7], probabilities = [0.25, 0.75] }
e = { distribution = "poisson", mu = 4 }
f = 9.81
[correlation]
a.b = 0.4
""")
    inputs = bc.read_inputs("study/inputs.toml")
    means = [np.dot(*bc.quadrature.gauss(law, 2)) for law in inputs.values()]
    assert means == pytest.approx([6, np.sqrt(2 / np.pi), 1, 6, 4, 9.81])
    assert inputs.correlation[1, 0] == 0.4


def test_a_fixed_input_needs_no_column(capsys, frame, tmp_path):
    (tmp_path / "inputs.toml").write_text(TOML + "g = 9.81\n")
    assert analyze(capsys, frame) == analyze(capsys, frame.assign(g=9.81))
    assert "input 'g' is 3.7" in analyze(capsys, frame.assign(g=3.7))[2]


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("--runs 7", 7),
        ("--tensor 3", 27),
        ("--sparse 1", 7),
        ("--tensor 4 --degree 2", 10),
        ("--sparse 3 --degree 2 --runs 15", 15),
    ],
)
@pytest.mark.parametrize("name", ["runs.csv", "runs.xlsx"])
def test_design_writes_a_table_that_analyze_reads(capsys, frame, tmp_path, options, rows, name):
    (tmp_path / "inputs.toml").write_text(TOML.replace("\nc =", '\n"=c" ='))
    command = [
        "design",
        "--inputs",
        "inputs.toml",
        "--output",
        "lift",
        "--out",
        name,
        *options.split(),
    ]
    assert main(command) == 0
    table = pd.read_csv(name) if name.endswith("csv") else pd.read_excel(name)
    assert len(table) == rows
    assert list(table)[:3] == ["a", "b", "'=c"]
    table["lift"] = table["a"] + table["b"]
    table.to_csv("runs.csv", index=False)
    assert main(ARGUMENTS) == 0
    assert main(command) == 1
    assert "exists" in capsys.readouterr().err


def test_gradient_columns_are_used(capsys, frame):
    slopes = smooth_gradient(frame[["a", "b", "c"]].to_numpy())
    frame = frame.assign(**{"dLift/dA": slopes[:, 0], "dlift / dc": slopes[:, 2], "dlift/dz": 1})
    _, out, err = analyze(capsys, frame, "--output", "*lift*")
    assert out.startswith("lift: 20 runs, 20 with gradients")
    assert out.count("gradients' relative error") == 1
    assert "'dlift/dz'" in err
    assert "gradients" not in analyze(capsys, frame, "--no-gradients")[1]


def test_several_tables_are_fidelities(capsys, frame):
    cheap = frame.assign(lift=np.exp(0.8 * frame.a) + np.sin(2 * frame.c)).drop(columns="b")
    cheap.to_csv("cheap.csv", index=False, sep=";", decimal=",")
    frame[:8].to_csv("runs.csv", index=False)
    arguments = ["analyze", "cheap.csv", *ARGUMENTS[1:], "--json"]
    assert main(arguments) == 0
    out, err = capsys.readouterr()
    assert "cheap.csv has no column for b" in err
    assert json.loads(out)["outputs"]["lift"]["cheaper"]["scale"]["value"] > 0.5
    cheap.assign(a=9).to_csv("cheap.csv", index=False)
    assert main(arguments) == 1
    assert "cheap.csv: row 2" in capsys.readouterr().err


def test_suggest_writes_rows_to_fill_in(capsys, frame):
    frame.to_csv("runs.csv", index=False)
    arguments = ["suggest", *ARGUMENTS[1:], "-n", "3", "--goal", "mean"]
    assert main([*arguments, "--out", "next.csv"]) == 0
    rows = pd.read_csv("next.csv")
    assert list(rows) == ["a", "b", "c", "lift"]
    post = bc.fit(bc.read_inputs("inputs.toml"), frame, frame[["lift"]])
    assert rows[["a", "b", "c"]].to_numpy() == pytest.approx(post.suggest(3, "mean"), abs=1e-3)
    assert main([*arguments, "--pending", "next.csv", "--candidates", "next.csv"]) == 1
    assert "only 0 points are left" in capsys.readouterr().err
    assert main([*arguments, "--out", "runs.csv", "--force"]) == 1
    assert len(pd.read_csv("runs.csv")) == 20
