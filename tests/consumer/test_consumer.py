"""Run by `make test-consumer`, which builds the solver against a moved installation."""

import os
import subprocess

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
