import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bayeschaos as bc

WITHOUT_POSIX = """
import os, signal, sys
for name in "fcntl", "resource", "pwd", "grp", "termios", "pty":
    sys.modules[name] = None
for name in "fork", "killpg", "getsid", "setsid", "getpgid", "register_at_fork":
    delattr(os, name)
for name in "SIGKILL", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGXCPU":
    delattr(signal, name)
import bayeschaos as bc, bayeschaos.cli
inputs = bc.Inputs({"a": bc.Uniform(0, 1)})
print(round(bc.fit(inputs, x := inputs.sample(6), 2 * x[:, 0]).mean().value, 3))
"""


def test_importing_needs_nothing_that_only_posix_has():
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_POSIX], text=True) == "1.0\n"


def test_make_refuses_an_old_python_and_leaves_nothing_behind(tmp_path):
    old = tmp_path / "python"
    code = "import sys; sys.version_info = (3, 9, 0); exec(sys.argv[2])"
    old.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{code}" "$@"\n')
    old.chmod(0o755)
    for name in "pyproject.toml", "CMakeLists.txt":
        (tmp_path / name).touch()
    command = ["make", "-f", Path(__file__).parents[2] / "Makefile", "demo", f"PYTHON={old}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "needs Python 3.11 or later" in done.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.filterwarnings("ignore")  # ArviZ announces its next version
def test_inputs_named_as_arviz_s_own_dimensions():
    inputs = bc.Inputs(dict.fromkeys(["draw", "chain", "draw_"], bc.Uniform(0, 1)))
    post = bc.fit(inputs, x := inputs.sample(12), x.sum(1))
    found = bc.calibrate(post, 1.2, noise=0.1, samples=400)
    theirs = found.to_arviz().posterior
    for column, name in zip(found.samples.T, ["draw__", "chain_", "draw_"], strict=True):
        assert theirs[name].dims == ("chain", "draw")
        assert np.array_equal(theirs[name].values.ravel(), column)
