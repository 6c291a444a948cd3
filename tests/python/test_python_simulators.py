"""What a simulator may do and return, wherever it runs."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
import pytest

import bayeschaos as bc
from studies import SQUARE, dask_executor


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.ma.masked, "y is masked"),
        (np.ma.array([2.0], mask=True), "y is masked"),
        ({"y": np.ma.log(np.ma.array([-1.0]))}, "y is masked"),
        (np.emath.sqrt(np.array([-4.0])), "y is complex, 0+2j"),
        ([1 + 1j], "y is complex"),
        ("diverged", "y is 'diverged', which is no number"),
    ],
)
def test_a_value_that_is_not_real_is_a_failed_run(bad, cause):
    def simulator(x):
        return bad if x[0, 0] < 0.25 else {"y": np.ma.array(x[:, 0]), "unused": np.ma.masked}

    with ThreadPoolExecutor() as pool:
        done = bc.study(simulator, SQUARE, 8, initial=8, executor=pool)
    for run in done.runs:
        assert cause in run.failure if run.x[0] < 0.25 else run.y == run.x[:1]


def test_a_complex_value_does_not_end_an_optimisation():
    found = bc.minimize(lambda x: np.emath.sqrt(x[:, 0] - 0.2) + x[:, 1], SQUARE, 12)
    assert np.array_equal(np.isnan(found.posterior.y), found.posterior.X[:, 0] < 0.2)


MODULE = """
import random, time
import numpy as np
own, legacy = np.random.default_rng(0), np.random.RandomState(0)
np.random.seed(0)
random.seed(0)
legacy.normal()  # which leaves a second one waiting
CONSTANT = own.normal()

def draws(x):
    fixed = np.random.default_rng(5)
    time.sleep(0.05)
    fresh = [own.normal(), own.spawn(1)[0].normal(), legacy.normal(), np.random.normal()]
    return [*fresh, random.random(), CONSTANT + fixed.normal()]
"""
EXECUTORS = {
    "local": nullcontext,
    "spawned": lambda: ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1),
    "dask threads": lambda: dask_executor(1, threads=2),
}


@pytest.mark.parametrize("late", [False, True], ids=["imported", "imported in the run"])
@pytest.mark.parametrize("executor", EXECUTORS)
def test_each_run_has_a_stream_of_its_own(tmp_path, monkeypatch, executor, late):
    name = f"noisy_{len(executor)}_{late}"
    (tmp_path / f"{name}.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    simulator = (lambda x: __import__(name).draws(x)) if late else __import__(name).draws
    with EXECUTORS[executor]() as pool:
        options = {"outputs": list("abcdef"), "workers": 2, "executor": pool, "noise": "learn"}
        y = bc.study(simulator, SQUARE, 4, initial=4, **options).posterior.y
    assert [len(set(column)) for column in y.T] == [4, 4, 4, 4, 4, 1]


def test_a_resumed_script_does_not_repeat_its_numbers(tmp_path):
    def script(budget):
        random = np.random.default_rng(0)
        with ThreadPoolExecutor() as pool:
            options = {"path": tmp_path / "s.sqlite", "executor": pool, "noise": "learn"}
            return bc.study(lambda x: random.normal(), SQUARE, budget, initial=6, **options)

    script(3)
    assert len({run.y[0] for run in script(6).runs}) == 6


POOLING = """
import multiprocessing, sys
import numpy as np, bayeschaos as bc
sys.path.insert(0, {tests!r})
from studies import SQUARE, dask_executor
from contextlib import nullcontext

def evaluate(value):
    return 2 * value

def simulator(x):
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        return sum(pool.map(evaluate, x[0]))

if __name__ == "__main__":
    with {executor} as executor:
        done = bc.study(simulator, SQUARE, 3, workers=2, executor=executor)
    assert [run.y[0] for run in done.runs] == [2 * sum(run.x) for run in done.runs]
"""


@pytest.mark.parametrize("executor", ["nullcontext()", "dask_executor(1)"])
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_simulator_may_have_its_own_process_pool(tmp_path, method, executor):
    tests = os.fspath(Path(__file__).parent)
    (tmp_path / "script.py").write_text(
        POOLING.format(tests=tests, method=method, executor=executor)
    )
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr


def test_a_solver_under_dask_is_not_held_to_one_thread():
    for name in "OMP_NUM_THREADS", "MKL_NUM_THREADS":
        if name in psutil.Process().environ():
            pytest.skip(f"{name} is set for these tests")
    script = "echo ${OMP_NUM_THREADS:-0}${MKL_NUM_THREADS:-0} # {{x0}} {{x1}}"
    with dask_executor(1) as executor:
        done = bc.study(bc.Command(["sh", "-c", script]), SQUARE, 3, executor=executor)
    assert [run.y for run in done.runs] == [[0]] * 3


def test_a_solver_may_read_pwd_start_a_session_and_end_its_group():
    code = "import os; os.setsid(); assert os.environ['PWD'] == os.getcwd(); print({{x0}}+0*{{x1}})"
    script = "trap '' TERM; kill 0; echo {{x0}} # {{x1}}"
    for arguments in [sys.executable, "-S", "-c", code], ["sh", "-c", script]:
        done = bc.study(bc.Command(arguments), SQUARE, 3)
        assert [run.y[0] for run in done.runs] == [run.x[0] for run in done.runs]


@pytest.mark.parametrize(
    "escape", ["setsid %s", "(setsid %s &); sleep 9", "(env -i %s &); sleep 9"]
)
def test_no_process_outlives_the_time_limit(tmp_path, escape):
    script = escape % "sh -c 'sleep 1.5; touch {{here}}/survived'" + " # {{x0}} {{x1}}"
    with pytest.raises(ValueError, match="time limit"):
        bc.study(bc.Command(["sh", "-c", script], base=tmp_path), SQUARE, 3, timeout=0.2, workers=3)
    time.sleep(1.7)
    assert not (tmp_path / "survived").exists()
