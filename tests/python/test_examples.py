import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import alloy
import bayeschaos as bc
import boundary_value
import contaminant
import turbine
import two_cubics
from bayeschaos.cli import main
from simulators import holds


def test_the_turbine_stand_in(capsys):
    nodes, weights = bc.quadrature.tensor(turbine.INPUTS, 30)
    loss = turbine.stand_in_loss(nodes)
    mean = weights @ loss
    for post in turbine.main():
        assert holds(post.mean(), mean)
        assert holds(post.variance(), weights @ (loss - mean) ** 2)
        assert post.mean().std < 0.005
    assert "stand-in" in capsys.readouterr().out


def test_one_costly_run_keeps_the_cubic():
    x = np.linspace(-1, 1, 41)
    fits = two_cubics.main()
    for post in fits.values():
        assert np.corrcoef(post(x), two_cubics.costly(x))[0, 1] > 0.9
    assert holds(fits["the default"].predict(x), two_cubics.costly(x)).all()


def test_the_fin_matches_its_closed_form():
    error, heat = boundary_value.main()
    assert error < 1e-6
    assert heat == approx(3 * np.tanh(3), rel=1e-5)


def test_the_contaminant_is_located():
    levels = contaminant.main()
    assert all(levels[runs, True] < 0.99 for runs in (40, 80, 160))
    assert levels[40, False] > 0.99


def test_the_ground_state_line_is_found_cheaply():
    error, spent = alloy.main()
    assert error < 0.01
    assert spent < 0.2


def test_the_beam_study_stops_early(tmp_path, capsys):
    folder = shutil.copytree(Path(alloy.__file__).with_name("beam"), tmp_path / "beam")
    assert main(["run", str(folder / "study.toml"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["outputs"]["deflection"]
    assert found["mean"]["high"] - found["mean"]["low"] <= 0.02
    assert found["runs"]["used"] < 30


def solver_study(name, program, tmp_path, capsys):
    if not shutil.which(program) and not os.environ.get("CI"):
        pytest.skip(f"{program} is not installed")
    left_over = shutil.ignore_patterns("*.sqlite*", "*-runs")
    source = Path(alloy.__file__).with_name(name)
    folder = shutil.copytree(source, tmp_path / name, ignore=left_over)
    assert main(["run", str(folder / "study.toml"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["outputs"]
    assert not any(output["runs"]["failed_rows"] for output in found.values())
    return found


def test_calculix_stretches_a_bar_as_the_closed_form_says(tmp_path, capsys):
    found = solver_study("calculix", "ccx", tmp_path, capsys)["elongation"]
    expected = 100 * (1.2e-5 * 100 + 50 * (1 + (6 / 210) ** 2) / 210e3)
    assert found["mean"]["value"] == approx(expected, rel=1e-4)


def test_ngspice_filters_as_the_closed_form_says(tmp_path, capsys):
    found = solver_study("ngspice", "ngspice", tmp_path, capsys)
    expected = np.log(1050 / 950) / 100 * 1.01e7 / (2 * np.pi)
    assert found["cutoff"]["mean"]["value"] == approx(expected, rel=1e-4)
    laws = {"r": bc.Uniform(950, 1050), "c": bc.LogNormal(mean=1e-7, std=1e-8)}
    nodes, weights = bc.quadrature.tensor(laws, 12)
    gain = weights @ (1 + (2e4 * np.pi * nodes.prod(axis=1)) ** 2) ** -0.5
    assert found["gain"]["mean"]["value"] == approx(gain, rel=1e-4)
