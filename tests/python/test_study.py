import json
import os
import shutil
import signal
import sqlite3
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import bayeschaos as bc
from bayeschaos.cli import main
from studies import (
    SQUARE,
    dask_executor,
    dies_on_the_left,
    launch,
    started,
    stored,
    wave,
    write_study,
)


def test_a_study_stops_when_its_interval_is_narrow():
    done = bc.study(
        lambda x: wave(x), SQUARE, 40, goal="mean", width=1e-3, outputs="lift", workers=2
    )
    low, high = done.posterior.mean().interval()
    assert done.reached
    assert high - low <= 1e-3
    assert len(done.runs) < 30
    assert done.posterior.mean().value == approx(0.5 + (1 - np.cos(3)) / 3, abs=1e-3)
    assert done.posterior.outputs == ("lift",)


def test_crashes_hangs_and_nan_are_recorded():
    def unruly(x):
        kind = int(12 * x[0, 0])
        actions = [os.abort, lambda: time.sleep(60), lambda: 1 / 0, lambda: np.nan]
        return actions[kind]() if kind < 4 else wave(x)

    done = bc.study(unruly, SQUARE, 14, initial=12, timeout=3, workers=2)
    first = sorted(done.runs[:12], key=lambda run: run.x)
    causes = "signal 6", "time limit of 3 s", "ZeroDivisionError", "y is nan"
    assert all(cause in run.failure for cause, run in zip(causes, first, strict=False))
    assert [run.state for run in first[4:]] == ["done"] * 8
    assert len(done.runs) == 14


def test_resuming_does_only_the_new_runs(tmp_path):
    calls, path = [], tmp_path / "study.sqlite"
    with ThreadPoolExecutor() as pool:
        options = {"path": path, "executor": pool}
        first = bc.study(lambda x: calls.append(x) or wave(x), SQUARE, 8, **options)
        again = bc.study(lambda x: calls.append(x) or wave(x), SQUARE, 11, **options)
    assert len(calls) == 11
    assert again.runs[:8] == first.runs
    with pytest.raises(ValueError, match="the law of 'x1' was another"):
        bc.study(wave, {**SQUARE, "x1": bc.Uniform(0, 1.001)}, 12, path=path)
    with pytest.raises(ValueError, match="its outputs were y"):
        bc.study(wave, SQUARE, 12, outputs=["z"], path=path)
    assert len(stored(tmp_path)) == 11


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "runs.csv").write_text("a,b\n" * 100)
    with pytest.raises(ValueError, match="cannot be opened as a study"):
        bc.study(wave, SQUARE, 5, path=tmp_path / "runs.csv")
    assert (tmp_path / "runs.csv").read_text() == "a,b\n" * 100


def test_a_study_kept_from_version_1_resumes(tmp_path):
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as db:
        db.executescript((Path(__file__).parents[1] / "models" / "study-v1.sql").read_text())
    before = stored(tmp_path)
    with ThreadPoolExecutor() as pool:
        done = bc.study(wave, SQUARE, 7, path=tmp_path / "study.sqlite", executor=pool)
    assert stored(tmp_path)[:5] == before[:5]
    assert [run.state for run in done.runs].count("done") == 6
    with pytest.raises(ValueError, match=r"the function.* changed"):
        bc.study(lambda x: 0.0, SQUARE, 8, path=tmp_path / "study.sqlite")


def test_killed_at_twenty_moments_it_does_every_run_once(tmp_path):
    arguments = write_study(tmp_path, 100, 60, 0.15)
    random = np.random.default_rng(0)
    for kill in range(20):
        process = launch(arguments, tmp_path)
        time.sleep(random.uniform(0, 0.35))
        (os.killpg if kill % 2 else os.kill)(process.pid, signal.SIGKILL)
        process.wait()
    assert 20 <= len(started(tmp_path)) < 100
    assert main(arguments) == 0
    runs = stored(tmp_path)
    x, y = (np.array([json.loads(run[k]) for run in runs]) for k in (0, 1))
    assert len(set(started(tmp_path))) == len(started(tmp_path)) == len(runs) == 100
    assert sorted(x.tolist()) == sorted(list(map(float, s.split())) for s in started(tmp_path))
    assert y[:, 0] == approx(wave(x), abs=1e-12)


def test_a_second_process_is_refused_and_ctrl_c_stops_the_runs(tmp_path, capsys):
    arguments = write_study(tmp_path, 6, 6, 60)
    process = launch(arguments, tmp_path)
    assert main(arguments) == 1
    assert "in use by another study" in capsys.readouterr().err
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130
    assert {state for _, _, state in stored(tmp_path)} == {"pending"}
    assert main(write_study(tmp_path, 6, 6, 0)) == 0


def test_a_simulator_that_never_works_can_be_mended(tmp_path, capsys):
    arguments = write_study(tmp_path, 30, 10, "0; echo no licence >&2; exit 4")
    assert main(arguments) == 1
    assert "status 4: no licence" in capsys.readouterr().err
    assert len(started(tmp_path)) < 12
    assert main([*write_study(tmp_path, 12, 10, 0), "--table", str(tmp_path / "runs.csv")]) == 0
    assert [state for _, _, state in stored(tmp_path)] == ["done"] * 12
    assert (tmp_path / "runs.csv").read_text().startswith("run,a,b,y\n1,")


def test_a_broken_pool_does_not_end_the_study():
    pool = ProcessPoolExecutor(2, get_context("spawn"))
    with pool, pytest.warns(UserWarning, match="executor broke"):
        done = bc.study(dies_on_the_left, SQUARE, 10, initial=10, executor=pool, workers=2)
    assert [run.state == "failed" for run in done.runs] == [run.x[0] < 0.15 for run in done.runs]


def test_a_run_that_kills_its_dask_worker_is_tried_once(tmp_path):
    def simulator(x):
        with (tmp_path / "started").open("a") as log:
            print(x[0, 0], file=log)
        return os._exit(3) if x[0, 0] < 0.1 else x[:, 0] + np.sin(3 * x[:, 1])

    with dask_executor(2) as executor:
        done = bc.study(simulator, SQUARE, 12, initial=10, executor=executor)
    assert len(started(tmp_path)) == 12
    assert all("worker was lost" in run.failure for run in done.runs if run.x[0] < 0.1)
    assert {run.state for run in done.runs if run.x[0] >= 0.1} == {"done"}
    assert len(done.runs) == 12


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("step 1\r\nLift = 9\r\n  Lift: 1.5D+01 kN\r\nmax lift = 99\r\n", 15),
        ('{"drag": 2, "lift": -0.25}', -0.25),
        ("\ufeff 3e2 \n", 300),
        ("lift = 350\nLIFT = 12.5", 350),
        ('{"lift":\n 1.5, "residuals": {"lift": 1e-9}}', 1.5),
        ("lift = 1.5\n# old, lift = 7", 1.5),
        ("step 1: drag = 1.5 lift = 2\nstep 2: drag = 1.4 lift = 3", 3),
        ("step 1, lift = 9\nlift = 3", 3),
        ("step 1, lift = 9\nresidual: lift = 1e-9", "differently worded"),
        ("lift = 1.5 E-03", "not a number"),
        ("lift = 1 234.5", "not a number"),
        ("lift = 1,5", "not a number"),
        ("lift = 1.5.2", "not a number"),
        ("1 2 3", "no line 'lift = ...'"),
    ],
)
def test_results_as_solvers_write_them(tmp_path, text, expected):
    (tmp_path / "out.txt").write_text(text, encoding="utf-8", newline="")
    command = bc.Command(["true"], result="out.txt")
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            command._read(tmp_path, ["lift"])
    else:
        assert command._read(tmp_path, ["lift"]) == [expected]


def test_arguments_reach_no_shell(tmp_path):
    code = "import sys; assert sys.argv[1] == '$(touch x); *'; print(sys.argv[2])"
    command = bc.Command([sys.executable, "-c", code, "$(touch x); *", "{{x0}}", "{{ x1 }}"])
    done = bc.study(command, SQUARE, 4, path=tmp_path / "s.sqlite")
    assert [run.y[0] for run in done.runs] == [run.x[0] for run in done.runs]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("budget", "budjet", "key budget"),
        ("workers", "threads", "no key 'threads'"),
        ("workers = 2", 'goal = "exceedance"', "needs a threshold"),
        ("workers = 2", 'goal = "information"\nwidth = 1', "no interval"),
        ('["sh", "job.sh"]', '"sh job.sh"', "command in [simulator]"),
        ('"sh"', '"no-such-solver"', "not a program"),
        ("b = {", "c = {", "{{b}} is not one of the inputs"),
        ("[inputs]", "[inputs]\nc = {distribution = 'normal', mean = 0, std = 1}", "never sees it"),
    ],
)
def test_a_bad_study_is_explained_before_any_run(tmp_path, capsys, old, new, cause):
    arguments = write_study(tmp_path, 6, 6, 0)
    path = tmp_path / "study.toml"
    path.write_text(path.read_text().replace(old, new))
    assert main(arguments) == 1
    assert cause in capsys.readouterr().err
    assert not started(tmp_path)


def test_a_function_in_a_file_is_minimised(tmp_path, capsys):
    arguments = write_study(tmp_path, 12, 8, 0)
    (tmp_path / "model.py").write_text("def f(x):\n    return ((x - 0.3) ** 2).sum(axis=1)\n")
    path = tmp_path / "study.toml"
    text = path.read_text().replace(
        'command = ["sh", "job.sh"]\ntemplates = ["job.sh"]', 'function = "model.py:f"'
    )
    path.write_text(text)
    assert main(["minimize", arguments[1], "--json", "--report", str(tmp_path / "out.html")]) == 0
    assert "least y" in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert json.loads(capsys.readouterr().out)["optimum"]["x"] == approx(
        {"a": 0.3, "b": 0.3}, abs=0.02
    )


SUM = ["awk", 'BEGIN { printf "y = %.17g\\n", {{x0}} + {{x1}} ^ 2 + 0 * {{run}} }']


@pytest.mark.parametrize("pooled", [False, True])
def test_a_random_simulator_gets_new_numbers_in_each_run(pooled):
    random = np.random.default_rng(3)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        options = {"noise": "learn", "initial": 5, "executor": pool if pooled else None}
        done = bc.study(lambda x: random.normal(), SQUARE, 5, **options)
    assert len({run.y[0] for run in done.runs}) == 5


def test_functions_do_not_share_a_folder():
    def through_a_file(x):
        Path("case.in").write_text(str(x[0, 0]))
        time.sleep(0.4)
        return float(Path("case.in").read_text())

    done = bc.study(through_a_file, SQUARE, 4, initial=4, workers=2)
    assert [run.y[0] for run in done.runs] == [run.x[0] for run in done.runs]


def test_a_store_restored_from_a_backup_takes_no_old_results(tmp_path):
    command, path = bc.Command(SUM), tmp_path / "s.sqlite"
    bc.study(command, SQUARE, 5, path=path)
    shutil.copy(path, tmp_path / "backup")
    bc.study(command, SQUARE, 7, path=path)
    shutil.copy(tmp_path / "backup", path)
    for run in bc.study(command, SQUARE, 7, path=path, goal="minimum").runs:
        assert run.y[0] == approx(run.x[0] + run.x[1] ** 2)


def test_a_mistyped_output_costs_no_run(tmp_path):
    arguments = write_study(tmp_path, 8, 8, 0)
    path = tmp_path / "study.toml"
    path.write_text(path.read_text().replace('outputs = "y"', 'outputs = "y1"'))
    assert main(arguments) == 1
    assert main(write_study(tmp_path, 8, 8, 0)) == 0
    assert len(started(tmp_path)) == 8


def test_failed_runs_are_retried_only_when_asked(tmp_path):
    arguments = write_study(tmp_path, 8, 8, "0; [ {{run}} -gt 2 -o -e {{here}}/up ] || exit 1")
    assert main(arguments) == 0
    (tmp_path / "up").touch()
    assert main(arguments) == 0
    assert len(started(tmp_path)) == 8
    assert main([*arguments, "--retry"]) == 0
    assert [state for _, _, state in stored(tmp_path)] == ["done"] * 8


def test_the_time_limit_reaches_other_process_groups(tmp_path):
    script = "timeout 9 sh -c 'sleep 1; touch {{here}}/survived'; echo {{x0}} {{x1}}"
    with pytest.raises(ValueError, match="time limit"):
        bc.study(bc.Command(["sh", "-c", script], base=tmp_path), SQUARE, 3, timeout=0.2, workers=3)
    time.sleep(1.2)
    assert not (tmp_path / "survived").exists()


def test_runs_that_all_agree_do_not_stop_a_study():
    with ThreadPoolExecutor() as pool:
        done = bc.study(lambda x: 0.0, SQUARE, 7, initial=5, goal="mean", width=1, executor=pool)
    assert len(done.runs) == 7
    assert not done.reached
