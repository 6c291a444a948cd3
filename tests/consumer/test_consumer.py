"""Run by `make test-consumer`, which builds the solver against a moved installation."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

import bayeschaos as bc


def test_a_model_saved_in_python_predicts_the_same(tmp_path):
    inputs = bc.Inputs(
        {
            "a": bc.Uniform(0, 2),
            "b": stats.gamma(3),
            "c": stats.t(4),
            "d": bc.Empirical(np.random.default_rng(0).random(500)),
            "e": stats.poisson(4),
            "f": 2.5,
        }
    )
    x, points = inputs.sample(50), inputs.sample(40, seed=1)
    y = np.sin(x[:, 0]) * np.sqrt(x[:, 1]) + np.arctan(x[:, 2]) + x[:, 3] * x[:, 4]
    post = bc.fit(inputs, x, y)
    post.save(tmp_path / "model")
    np.savetxt(tmp_path / "points", points)
    command = [os.environ["SOLVER"], tmp_path / "model", tmp_path / "points"]
    printed = np.loadtxt(subprocess.check_output(command, text=True).splitlines())
    expected = np.column_stack([post(points), post(points), post.gradient(points)])
    assert_allclose(printed[:, :-1], expected, rtol=1e-12, atol=1e-12)
    assert_allclose(printed[:, -1], post.predict(points).std, rtol=1e-6)


def test_the_manual_builds_and_runs(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "cpp.md").read_text(encoding="utf-8")
    code, linking = (
        "".join(re.findall(f"```{kind}\n(.*?)```", page, re.DOTALL)) for kind in ("cpp", "cmake")
    )
    include, body = code.split("\n", 1)
    check = "return std::abs(value - 0.3 * std::sin(-1.2)) > 0.02;"
    (tmp_path / "main.cpp").write_text(f"{include}\nint main() {{{body}{check}}}")
    start = "cmake_minimum_required(VERSION 3.21)\nproject(solver CXX)\n"
    (tmp_path / "CMakeLists.txt").write_text(f"{start}add_executable(solver main.cpp)\n{linking}")
    for command in ["cmake", "."], ["cmake", "--build", "."], ["./solver"]:
        assert subprocess.run(command, cwd=tmp_path).returncode == 0


def test_another_major_version_of_eigen_is_refused(tmp_path):
    (tmp_path / "Eigen3Config.cmake").write_text("add_library(Eigen3::Eigen INTERFACE IMPORTED)\n")
    (tmp_path / "Eigen3ConfigVersion.cmake").write_text("set(PACKAGE_VERSION 99.0.0)\n")
    command = ["cmake", "-S", Path(__file__).parent, "-B", tmp_path, f"-DEigen3_DIR={tmp_path}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "this project has Eigen 99.0.0" in " ".join(done.stderr.split())
