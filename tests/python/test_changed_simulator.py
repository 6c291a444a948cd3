"""A study does not mix the runs of two simulators."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import bayeschaos as bc
from bayeschaos.cli import main
from studies import SQUARE, launch, started, stored, write_study

FILES = {
    "study.toml": f"""
[study]
budget = 3
[simulator]
command = ["{sys.executable}", "-S", "{{{{here}}}}/solver.py", "--log={{{{here}}}}/log", "case.in"]
templates = ["case.in"]
files = ["mesh"]
outputs = {{ y = {{ column = 1 }} }}
[inputs]
a = {{ distribution = "uniform", lower = 0, upper = 1 }}
""",
    "case.in": "{{a}} 1\n",
    "mesh": "10\n",
    "log": "a log that every run adds to\n",
    "lib/helper.py": "from .constants import FACTOR\n",
    "lib/constants.py": "FACTOR = 2\n",
    "solver.py": """
import sys
from lib import helper
a, b = map(float, open("case.in").read().split())
print("run", file=open(sys.argv[1][6:], "a"))
print(helper.FACTOR * a + b, 7)
""",
}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def resume(tmp_path):
    (tmp_path / "lib").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    arguments = ["run", str(tmp_path / "study.toml")]
    assert main(arguments) == 0
    edit(tmp_path / "study.toml", "budget = 3", "budget = 4")
    return arguments


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("study.toml", '"-S"', '"-B"', "the command"),
        ("study.toml", "column = 1", "column = 2", "how the outputs are read"),
        ("case.in", "1", "2", "the template case.in"),
        ("mesh", "10", "20", "the file mesh"),
        ("solver.py", "+ b", "- b", "the file solver.py"),
        ("lib/constants.py", "2", "30", "the module lib.constants"),
    ],
)
def test_a_change_is_named_and_can_be_accepted(tmp_path, capsys, resume, file, old, new, named):
    edit(tmp_path / file, old, new)
    before = stored(tmp_path)
    assert main(resume) == 1
    message = capsys.readouterr().err
    assert f"{named} has changed" in message
    assert "--accept-change" in message
    assert stored(tmp_path) == before
    assert main([*resume, "--accept-change"]) == main(resume) == 0
    if "read" in named:  # from the folders, with no new run
        assert [y for _, y, _ in stored(tmp_path)] == ["[7.0]"] * 4
    else:
        assert stored(tmp_path)[:3] == before
    assert (tmp_path / "log").read_text().count("\nrun") == 4


def test_a_moved_folder_and_a_growing_log_are_no_change(tmp_path_factory, tmp_path, resume):
    moved = shutil.copytree(tmp_path, tmp_path_factory.mktemp("elsewhere") / "study")
    assert main(["run", str(moved / "study.toml")]) == 0
    assert len(stored(moved)) == 4


@pytest.mark.parametrize("trouble", ["gone", "and the template"])
def test_two_quantities_are_not_mixed_by_accepting_a_change(tmp_path, capsys, resume, trouble):
    edit(tmp_path / "study.toml", "column = 1", "column = 2")
    if trouble == "gone":
        shutil.rmtree(tmp_path / "study-runs")
    else:
        edit(tmp_path / "case.in", "1", "1.0")
    before = stored(tmp_path)
    assert main([*resume, "--accept-change"]) == 1
    assert "read in the new way" in capsys.readouterr().err
    assert stored(tmp_path) == before


def test_a_log_that_grew_after_a_kill_costs_no_run(tmp_path):
    arguments = write_study(tmp_path, 3, 3, 0.5)
    (tmp_path / "started").write_text("an earlier line\n")
    process = launch(arguments, tmp_path)
    process.kill()
    process.wait()
    assert main(arguments) == 0
    assert len(started(tmp_path)) == 1 + 3


@pytest.mark.parametrize("file", ["inner.sh", "material.dat"])
def test_a_file_that_is_edited_during_the_study_stops_it(tmp_path, capsys, file):
    editing = f"0; [ {{{{run}}}} != 6 ] || echo 2 > {{{{here}}}}/{file}"
    arguments = write_study(tmp_path, 12, 12, editing)
    (tmp_path / file).write_text("1\n")
    assert main(arguments) == 1
    assert f"the file {file} has changed" in capsys.readouterr().err
    assert 6 <= len(started(tmp_path)) < 12
    assert [state for _, _, state in stored(tmp_path)].count("done") == len(started(tmp_path))


SOURCE = """
import argparse, numpy as np, scipy.sparse
args, MATRIX = argparse.Namespace(k=1, budget=3), scipy.sparse.eye(2).tocsr()
SETTINGS, TABLE, calls = {"mesh": 2}, np.arange(3.0), []
def helper(x, power=2):
    "Squares."
    return x[:, 0] ** power
class Model:
    def __init__(self):
        self.gain = 4
    def run(self, x):
        return self.gain * helper(x) + self.offset() + args.k * MATRIX[0, 0]
    @classmethod
    def offset(cls):
        return 0.5
model = Model()
def f(x, shift):
    calls.append(x)
    return model.run(x) + SETTINGS["mesh"] * TABLE[1] - shift
"""


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("- shift", "+ shift", "the function"),
        ("** power", "* power", "`helper` in the function"),
        ("power=2", "power=3", "`power` in the function"),
        ('"mesh": 2', '"mesh": 3', "`SETTINGS` in the function"),
        ("arange(3.0)", "ones(3)", "`TABLE` in the function"),
        ("model = Model()", "model = Model(); model.gain = 5", r"`Model\(\).gain` in the function"),
        ("gain = 4", "gain = 2 * 2.0", "`Model.__init__` in the function.*"),
        ("return 0.5", "return 0.6", "`Model.offset` in the function"),
        ("eye(2)", "eye(3)", "`MATRIX` in the function"),
        ("k=1", "k=2", r"`Namespace\(\).k` in the function"),
        ("budget=3", "budget=4", None),
        ("gain * helper", "gain + helper", "`Model.run` in the function"),
        ('"Squares."', '"Says more."  # and a comment\n', None),
        ("calls = ", "calls = ", None),
    ],
)
def test_a_function_is_known_by_its_code_and_its_values(tmp_path, old, new, named):
    def run(source, budget, **options):
        exec(source, names := {"__name__": "__main__"})
        with ThreadPoolExecutor() as pool:
            options |= {"path": tmp_path / "study.sqlite", "executor": pool}
            return bc.study(partial(names["f"], shift=1), SQUARE, budget, **options)

    first = run(SOURCE, 3)
    if named:
        with pytest.raises(ValueError, match=f"{named} ha(s|ve) changed.*accept_change=True"):
            run(SOURCE.replace(old, new), 4)
    assert run(SOURCE.replace(old, new), 4, accept_change=bool(named)).runs[:3] == first.runs


@pytest.mark.parametrize(
    "source",
    [
        "from {0}.core import f",
        "import {0}.core\nf = lambda x: {0}.core.f(x)",
        "def f(x):\n    from {0} import core\n    return core.f(x)",
    ],
)
def test_a_module_that_was_edited_but_not_reloaded(tmp_path, monkeypatch, source):
    (package := tmp_path / f"edited_{len(source)}").mkdir()
    (package / "__init__.py").touch()
    (package / "core.py").write_text("def f(x):\n    return x[0, 0]\n")
    monkeypatch.syspath_prepend(tmp_path)
    exec(source.format(package.name), names := {"__name__": "__main__"})
    function = names["f"]
    done = bc.study(function, SQUARE, 3, path=tmp_path / "s.sqlite")
    assert np.array_equal([run.y[0] for run in done.runs], [run.x[0] for run in done.runs])
    edit(package / "core.py", "0, 0", "0, -1")
    with pytest.raises(ValueError, match=f"the module {package.name}.core has changed"):
        bc.study(function, SQUARE, 4, path=tmp_path / "s.sqlite")
