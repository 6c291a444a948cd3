"""Plots and tables show the numbers that the posterior gives, and names as text."""

import io
import json
from html.parser import HTMLParser

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import bayeschaos as bc
from bayeschaos.cli import main
from simulators import alike, fitted, smooth

CUBE = alike(bc.Uniform(-1, 1), 3)
NASTY = ["<script>alert(1)</script>", r"$\bad{$ & 温度", '"><img src=x onerror=1>']


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def post():
    return fitted(smooth, CUBE, 20)


@pytest.fixture(scope="module")
def pair():
    return fitted(lambda x: {"lift": smooth(x), "drag": (x**2).sum(1) + np.cos(x[:, 1])}, CUBE, 20)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *dict(attributes)}

    def handle_data(self, data):
        self.text += data


def test_bars_are_the_indices_in_falling_order(pair):
    given = plt.subplots()[1]
    assert bc.plot.sobol(pair, "lift", ax=given) is given
    total = pair.sobol().total["lift"]
    names = [label.get_text() for label in given.get_yticklabels()]
    assert [bar.get_width() for bar in given.patches[:3]] == sorted(total.value, reverse=True)
    assert [total[name].value for name in names] == sorted(total.value, reverse=True)
    assert bc.plot.sobol(pair).patches[0].get_width() == pair.sobol().aggregated.total.value.max()


def test_curves_are_the_posterior_s(post, pair):
    x, y = bc.plot.density(post).lines[0].get_data()
    assert np.sum(y) * (x[1] - x[0]) == approx(1, abs=0.02)
    line = bc.plot.main_effect(pair, "x0", "drag").lines[0]
    assert_array_equal(line.get_ydata(), pair.main_effect("x0").value[:, 1])
    x, y = bc.plot.coverage(post).lines[1].get_data()
    assert y[94] == post.leave_one_out().coverage(x[94])
    misses = np.concatenate(
        [c.lines[0].get_ydata() for c in bc.plot.leave_one_out(post).containers]
    )
    assert_allclose(np.sort(misses.astype(float)), np.sort(-post.leave_one_out().residuals))
    runs, widths = bc.plot.interval_width(post).lines[0].get_data()
    assert (runs[-1], widths[-1]) == (20, approx(np.ptp(post.mean().interval())))
    assert_array_equal(bc.plot.field(pair, [2, 1]).lines[0].get_ydata(), pair.mean().value[::-1])


def test_slices_hold_the_other_inputs(post):
    left, right = bc.plot.surface(post, "x0", "x2", at={"x1": 0.5})
    assert left.collections[0].zmax == approx(post([0.99, 0.5, np.pi / 4]), abs=0.02)
    assert right.collections[0].zmin > 0
    low = bc.fit({"x0": CUBE["x0"]}, post.X[:, 0], np.exp(post.X[:, 0]))
    ax = bc.plot.levels([low, post], "x0")
    x = ax.lines[0].get_xdata()
    assert_allclose(ax.lines[0].get_ydata(), low(x))
    assert_allclose(ax.lines[1].get_ydata(), post(np.outer(x, [1, 0, 0])), atol=1e-12)


def test_decisions(pair):
    found = bc.calibrate(pair, [1.2, 1.5], noise=0.1, samples=400)
    grid = bc.plot.corner(found)
    assert_array_equal(grid[2, 0].collections[0].get_offsets(), found.samples[:, [0, 2]])
    assert_array_equal(found.to_frame()["x1"], found.samples[:, 1])
    best = pair.maximum(output="drag")
    assert bc.plot.optimum(best).lines[1].get_ydata()[-1] == best.value
    assert best.to_frame().loc["drag", "best so far"] == best.value
    front = pair.pareto()
    assert_array_equal(bc.plot.pareto(front).lines[-1].get_xydata(), front.value)
    assert_array_equal(front.to_frame()[["lift", "drag"]], front.value)


def test_frames(post, pair):
    assert pair.to_frame().loc[("drag", "std"), "high"] == pair.std()["drag"].interval()[1]
    assert post.to_frame().loc[("y", "mean"), "value"] == post.mean().value
    frame = pair.sobol().to_frame()
    assert frame.loc[("lift", "x2"), ("total", "value")] == pair.sobol().total["lift", "x2"].value
    curve = post.main_effect("x0")
    assert_array_equal(curve.to_frame(0.5).loc[curve.x, "low"], curve.interval(0.5)[0])


def test_names_stay_text():
    inputs = dict.fromkeys(NASTY[:2], bc.Uniform(-1, 1))
    post = fitted(lambda x: {NASTY[2]: smooth(x)}, bc.Inputs(inputs), 15)
    for page in Page(post._repr_html_()), Page(post.sobol()._repr_html_()):
        assert not page.tags & {"script", "onerror", "link"}
        assert all(name in page.text for name in NASTY)


def test_commands_report_and_calibrate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = alike(bc.Uniform(-1, 1), 2).sample(15)
    runs = pd.DataFrame({"=a": x[:, 0], "b": x[:, 1], "u": x.sum(1), "v": np.exp(x[:, 0])})
    runs.to_csv("runs.csv", index=False)
    law = "{ distribution = 'uniform', lower = -1, upper = 1 }"
    (tmp_path / "inputs.toml").write_text(f"[inputs]\n'=a' = {law}\nb = {law}\n")
    (tmp_path / "seen.csv").write_text("V;U\n1,35;0,5\nsecond day;\n1,349;\n")
    common = ["runs.csv", "--inputs", "inputs.toml", "--output", "u", "--output", "v"]
    assert main(["analyze", *common, "--report", "runs.csv", "--force"]) == 1
    assert main(["analyze", *common, "--report", "out.html"]) == 0
    assert "What to run next" in (tmp_path / "out.html").read_text(encoding="utf-8")
    capsys.readouterr()
    options = ["--measured", "seen.csv", "--measurement-noise", "0.01", "--out", "samples.csv"]
    assert main(["calibrate", *common, *options, "--json"]) == 0
    printed = capsys.readouterr()
    assert "skipped rows of text in seen.csv: 3" in printed.err
    found = json.loads(printed.out)["inputs"]
    assert (found["=a"]["value"], found["b"]["value"]) == approx((0.3, 0.2), abs=0.003)
    assert (tmp_path / "samples.csv").read_text().startswith("'=a,b\n")

    more = pd.concat([runs.round(3), pd.DataFrame({"=a": [0.1], "b": [0.2]})]).iloc[::-1]
    more[["=a", "b"]].to_csv("choices.csv", index=False)
    (tmp_path / "none.csv").write_text("=a,b\n")
    options = ["--candidates", "choices.csv", "--pending", "none.csv"]
    assert main(["suggest", *common, *options]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))["candidate_row"].tolist() == [2]
    assert main(["suggest", *common, *options, "-n", "2"]) == 1


def test_an_input_over_decades_keeps_its_small_values(tmp_path):
    inputs = bc.Inputs({"a": bc.LogUniform(1e-3, 1e3), "b": bc.Uniform(0, 1)})
    x = inputs.sample(15)
    post = bc.fit(inputs, x, np.sin(np.log(x[:, 0]) / 3) + x[:, 1])
    assert bc.plot.main_effect(post, "a").get_xscale() == "log"
    assert bc.plot.surface(post, "b", "a")[0].get_yscale() == "log"


def test_calibrate_names_bad_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = np.linspace(-1, 1, 20)
    y = np.sin(x)
    y[[3, 9]] = np.nan, 1e6
    pd.DataFrame({"a": x, "y": y}).to_csv("runs.csv", index=False)
    (tmp_path / "in.toml").write_text("[inputs]\na = {distribution='uniform', lower=-1, upper=1}")
    (tmp_path / "seen.csv").write_text("y\n0.5\n")
    options = "--inputs in.toml --output y --measured seen.csv --measurement-noise 0.01 --json"
    assert main(["calibrate", "runs.csv", *options.split()]) == 0
    printed = capsys.readouterr()
    assert "left out: row 5" in printed.err
    assert "set aside: row 11" in printed.err
    assert json.loads(printed.out)["inputs"]["a"]["value"] == approx(np.arcsin(0.5), abs=0.01)
