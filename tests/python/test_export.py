"""Exported C compiles strictly, and gives what the library gives."""

import ctypes
import io
import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bayeschaos as bc
from bayeschaos.cli import main
from handing_on import KINDS, SAVED, SQUARE, model

STRICT = ["gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]


def compiled(path, level="-O1"):
    """A function of a function's name, the points, and how many results each has."""
    target = path.with_name("model.so")
    subprocess.run([*STRICT, level, "-shared", "-fPIC", path, "-o", target, "-lm"], check=True)
    library = ctypes.CDLL(str(target))

    def call(name, x, size):
        results = np.empty((len(x), size))
        for point, result in zip(np.ascontiguousarray(x, float), results, strict=True):
            library[name](point.ctypes, result.ctypes)
        return results

    return call


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model(tmp_path, kind):
    post = model(kind)
    post.export(tmp_path / "wing.c")
    call = compiled(tmp_path / "wing.c", ("-O2", "-O0", "-O3")[KINDS.index(kind) % 3])
    x, size = post.inputs._sample(60, 3), len(post.outputs)
    y, slopes, stds = (
        each.reshape(60, -1) for each in (post(x), post.gradient(x), post.predict(x).std)
    )
    scale = abs(y).max(axis=0) + 1e-300
    assert_allclose(call("wing", x, size) / scale, y / scale, rtol=0, atol=1e-9)
    found = call("wing_gradient", x, slopes.shape[1])
    assert_allclose(found, slopes, rtol=1e-6, atol=1e-6 * abs(slopes).max())
    assert_allclose(call("wing_std", x, size) / scale, stds / scale, rtol=0.1, atol=1e-9)


def test_error_bars_beside_a_jump(tmp_path):
    x = SQUARE.sample(50)
    post = bc.fit(SQUARE, x, (x[:, 0] > 0.6) + np.sin(3 * x[:, 0] * x[:, 1]))
    post.export(tmp_path / "wing.c")
    near = [0.55, 0] + SQUARE.sample(500) * [0.1, 1]
    found = compiled(tmp_path / "wing.c")("wing_std", near, 1)
    assert_allclose(found[:, 0], post.predict(near).std, 0.02)


def test_far_tails(tmp_path):
    post = model("heavy_tails")
    post.export(tmp_path / "wing.c")
    levels = np.geomspace(1e-9, 0.5, 40)
    x = np.transpose([law.quantile(np.r_[levels, 1 - levels]) for law in post.inputs.values()])
    assert_allclose(compiled(tmp_path / "wing.c")("wing", x, 1)[:, 0], post(x), 1e-9, 1e-9)


def test_a_refused_input_gives_nan(tmp_path):
    model("categories").export(tmp_path / "wing.c")
    call = compiled(tmp_path / "wing.c")
    x = [[4, 2, 0.5], [0.5, 2, 0.5], [1, 2.5, 0.5], [1, 2, 1.5], [1, 2, np.nan], [1, 2, 0.5]]
    for name, size in ("wing", 1), ("wing_gradient", 3), ("wing_std", 1):
        assert np.isnan(call(name, x, size)).all(axis=1).tolist() == [True] * 5 + [False]
    assert "1 for 'b'" in (tmp_path / "wing.c").read_text()


def test_names_stay_in_comments(tmp_path):
    nasty = ["*/ #error /*", "a ??/", "温度\\", "/*/"]
    inputs = bc.Inputs({nasty[0]: bc.Uniform(0, 1, unit="*/"), nasty[1]: bc.Categorical(nasty)})
    x = inputs._sample(12)
    post = bc.fit(inputs, x, {nasty[2]: x.sum(1), nasty[3]: x[:, 0]})
    post.export(path := tmp_path / '2 "wing"(x);*.c')
    assert_allclose(compiled(path)("model_2_wing_x", x, 2), post(x), atol=1e-9)


@pytest.mark.parametrize("name", ["int.c", "sin.c", "signal.c", "main.c", "bc_dot.c", "wing.py"])
def test_names_that_c_cannot_take(tmp_path, name):
    with pytest.raises(ValueError, match=r"_model\.c|wing\.c"):
        model("v3-plain").export(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_derived_quantity_is_refused(tmp_path):
    with pytest.raises(ValueError, match="derived"):
        model("warped").derive(np.sin).export(tmp_path / "wing.c")


@pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is not installed")
def test_fortran_calls_it_by_the_interface_in_its_comment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["export", str(SAVED / "v3-plain.bcm"), "wing.c"]) == 0
    assert main(["export", str(SAVED / "v3-plain.bcm"), "wing.c"]) == 1
    comment = (tmp_path / "wing.c").read_text().split("In Fortran:")[1].split("end interface")[0]
    (tmp_path / "caller.f90").write_text(
        f"program caller\n{comment.replace(' *', '')}end interface\n"
        "double precision y(2)\ncall wing([0.5d0, 1d0], y)\nprint *, y\nend program\n"
    )
    subprocess.run([*STRICT, "-c", "wing.c"], check=True)
    subprocess.run(["gfortran", "caller.f90", "wing.o"], check=True)
    printed = subprocess.run(["./a.out"], check=True, capture_output=True, text=True).stdout
    assert_allclose(np.array(printed.split(), float), model("v3-plain")([0.5, 1]), 1e-12)


def test_commands_start_from_a_saved_model(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = SQUARE.sample(15)
    runs = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "u": np.exp(x.sum(1)), "v": x[:, 0] ** 2})
    runs.to_csv("runs.csv", index=False)
    for name, upper in ("all", 1), ("half", 0.5):
        law = f"{{ distribution = 'uniform', lower = 0, upper = {upper} }}"
        (tmp_path / f"{name}.toml").write_text(f"[inputs]\na = {law}\nb = {law}\n")
    (tmp_path / "points.csv").write_text("B;a\n0,25;0,5\n")
    (tmp_path / "far.csv").write_text("a,b\n0,0\n0,7\n")
    (tmp_path / "seen.csv").write_text("u,v\n2.117,0.25\n")
    table = "runs.csv --inputs all.toml --output u --output v"

    def said(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr()[status]

    asked = "--json --quantile 0.99 --limit u<=5 --limit v>=0.04"
    fitted = json.loads(said(f"analyze {table} --save model {asked}"))
    saved, post = json.loads(said(f"analyze model {asked}")), bc.load("model")
    assert saved["limits"] == fitted["limits"]
    assert saved["limits"][1]["probability"]["value"] == pytest.approx(0.2, abs=0.005)
    quantiles = saved["outputs"]["v"]["quantiles"]
    assert list(quantiles) == ["0.05", "0.5", "0.95", "0.99"]
    assert [each["value"] for each in quantiles.values()] == pytest.approx(
        np.square([0.05, 0.5, 0.95, 0.99]), abs=0.003
    )
    assert "99.9th percentile" in said("analyze model --output v --quantile 0.999")
    half = json.loads(said("analyze model --inputs half.toml --json"))
    assert half["outputs"]["v"]["mean"]["value"] == pytest.approx(1 / 12, abs=1e-3)

    for source in "model", table:
        found = pd.read_csv(io.StringIO(said(f"predict {source} points.csv --level 0.5")))
        wanted = post.predict([0.5, 0.25])["u"]
        assert found.loc[0, "u":"u_high"].tolist() == pytest.approx(
            [wanted.value, wanted.std, *wanted.interval(0.5)]
        )
    assert "far.csv: row 3: input 'b'" in said("predict model far.csv", 1)
    assert said("suggest model -n 2") == said(f"suggest {table} -n 2")
    found = said(
        "calibrate model --measured seen.csv --measurement-noise 0.01 --json --report c.html"
    )
    assert json.loads(found)["inputs"]["b"]["value"] == pytest.approx(0.25, abs=0.02)
    assert "What the measurements say" in (tmp_path / "c.html").read_text(encoding="utf-8")
    assert "fitted already" in said("analyze model --noise 0", 1)
    assert "needs --inputs and --output" in said("analyze runs.csv", 1)
    assert "alone" in said(f"analyze model {table}", 1)
