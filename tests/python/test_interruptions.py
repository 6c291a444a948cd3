"""Signals, full disks and readers: no finished run is lost, and no unfinished one is believed."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import psutil
import pytest
from pytest import approx

import bayeschaos as bc
from bayeschaos.cli import main
from studies import SQUARE, launch, started, stored, wait_for, wave, write_study

# On SIGTERM it leaves an early iterate as its last word, and reports success.
TRAPPING = """
trap 'exit 0' TERM
echo {{run}} >> "{{here}}/started"
echo "y = 1000"
sleep %s & wait $! || exit 0
awk 'BEGIN { printf "y = %%.17g\\n", {{a}} + sin(3 * {{b}}) }'
echo {{run}} $(date +%%s.%%N) >> "{{here}}/finished"
"""


def trapping_study(folder, runs, seconds):
    arguments = write_study(folder, runs, runs, 0)
    (folder / "job.sh").write_text(TRAPPING % seconds)
    return arguments


def signal_job(process, number, order=1, gap=0.0):
    """As a queue does: to each process in turn, and with SIGKILL for what is then left."""
    top = psutil.Process(process.pid)
    family = [top, *top.children(recursive=True)][::order]
    for member in family:
        with suppress(psutil.Error):
            member.send_signal(number)
        time.sleep(gap)
    process.wait()
    return family


def gone(family):
    with suppress(psutil.Error):
        return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family)
    return False


def assert_all_right(folder, count):
    runs = stored(folder)
    assert [state for _, _, state in runs] == ["done"] * count
    x, y = (np.array([json.loads(run[k]) for run in runs]) for k in (0, 1))
    assert y[:, 0] == approx(wave(x), abs=1e-12)


@pytest.mark.parametrize("order", [1, -1], ids=["study first", "solver first"])
@pytest.mark.parametrize("traps", [True, False])
def test_a_queue_ends_the_whole_job(tmp_path, order, traps):
    arguments = trapping_study(tmp_path, 4, '$(cat "{{here}}/delay" || echo 0)')
    if not traps:
        (tmp_path / "job.sh").write_text((tmp_path / "job.sh").read_text().replace("trap", "# "))
    (tmp_path / "delay").write_text("60")
    process = launch(arguments, tmp_path)
    wait_for(lambda: len(started(tmp_path)) == 2)
    time.sleep(0.2)
    family = signal_job(process, signal.SIGTERM, order, gap=0.002)
    wait_for(lambda: gone(family))
    assert {state for _, _, state in stored(tmp_path)} == {"pending"}
    (tmp_path / "delay").unlink()
    assert main(arguments) == 0
    assert_all_right(tmp_path, 4)


def test_twenty_kills_of_every_kind(tmp_path):
    arguments = trapping_study(tmp_path, 110, 0.2)
    random, job_kills, kept = np.random.default_rng(0), [], {}
    for kill in range(20):
        process = launch(arguments, tmp_path)
        time.sleep(random.uniform(0, 0.6))
        number = [signal.SIGTERM, signal.SIGKILL][kill % 2]
        if kill % 4 < 2:
            process.send_signal(number)
            assert process.wait() == -number
        else:
            job_kills.append(time.time())
            signal_job(process, number, order=[1, -1][kill // 4 % 2])
            assert process.returncode == -number
        runs = dict(enumerate(stored(tmp_path)))
        assert {state for _, _, state in runs.values()} <= {"pending", "done"}
        assert kept.items() <= runs.items()
        kept = {place: run for place, run in runs.items() if run[2] == "done"}
    assert main(arguments) == 0
    assert_all_right(tmp_path, 110)
    # A run is done again only if the job was killed before it ended, or within its settling time.
    ends = np.loadtxt(tmp_path / "finished")
    for run in range(1, 111):
        for end in ends[ends[:, 0] == run, 1][:-1]:
            assert np.min(np.abs(np.subtract(job_kills, end))) < 0.3
    assert len(started(tmp_path)) <= 110 + 2 * len(job_kills)


POOLED = """
import sys, time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
import numpy as np, bayeschaos as bc, subprocess

def simulator(x):
    with open("started", "a") as log:
        print(x[0, 0], file=log)
    if Path("slow").exists():
        subprocess.run(["sleep", "60"])
        return 1000
    return x[0, 0] + np.sin(3 * x[0, 1])

if __name__ == "__main__":
    with %s(2) as pool:
        inputs = {"a": bc.Uniform(0, 1), "b": bc.Uniform(0, 1)}
        bc.study(simulator, inputs, 4, initial=4, workers=2, path="study.sqlite", executor=pool)
"""


@pytest.mark.parametrize("pool", ["ProcessPoolExecutor", "ThreadPoolExecutor"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda n: n.name)
def test_a_signal_to_a_pool_leaves_its_runs_to_do(tmp_path, pool, number):
    (tmp_path / "script.py").write_text(POOLED % pool)
    (tmp_path / "slow").touch()
    command = [sys.executable, "script.py"]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: len(started(tmp_path)) == 2)
    time.sleep(0.3)
    os.killpg(process.pid, number)
    assert process.wait(30) == -number
    assert {state for _, _, state in stored(tmp_path)} == {"pending"}
    (tmp_path / "slow").unlink()
    subprocess.run(command, cwd=tmp_path, check=True)
    assert_all_right(tmp_path, 4)


def test_a_solver_that_outlives_its_supervisor_is_ended_before_the_next_attempt(tmp_path):
    arguments = trapping_study(tmp_path, 3, '$(cat "{{here}}/delay" || echo 0)')
    (tmp_path / "delay").write_text("60")
    process = launch(arguments, tmp_path)
    wait_for(lambda: len(started(tmp_path)) == 2)
    time.sleep(0.2)
    top = psutil.Process(process.pid)
    family = top.children(recursive=True)
    for member in top, *top.children():
        member.kill()
    process.wait()
    (tmp_path / "delay").unlink()
    assert main(arguments) == 0
    assert gone(family)
    assert_all_right(tmp_path, 3)


def cli(arguments, file_size=resource.RLIM_INFINITY):
    return subprocess.run(
        [sys.executable, "-B", "-m", "bayeschaos", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size)),
        capture_output=True,
        text=True,
    )


def test_a_result_that_found_no_room_is_not_believed(tmp_path):
    arguments = write_study(tmp_path, 4, 4, "0; trap '' XFSZ; yes '#' | head -c 99990")
    with (tmp_path / "job.sh").open("a") as script:
        script.write("exit 0\n")
    done = cli(arguments, 100_000)  # which cuts the number after its fourth decimal
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert "Traceback" not in done.stderr
    assert {state for _, _, state in stored(tmp_path)} == {"pending"}
    assert main(arguments) == 0
    assert_all_right(tmp_path, 4)


def test_a_store_that_cannot_grow_is_explained(tmp_path):
    done = cli(write_study(tmp_path, 4, 4, 0), 5000)
    assert done.returncode == 1
    assert "study.sqlite cannot be" in done.stderr
    assert "Traceback" not in done.stderr
    assert main(write_study(tmp_path, 4, 4, 0)) == 0


def test_a_line_cut_at_the_end_of_a_block_is_not_believed(tmp_path):
    (tmp_path / "stdout.txt").write_text("y = 1.25e-05\n".rjust(4096 + 5, "\n")[:4096])
    with pytest.raises(ValueError, match="as if the disk was full"):
        bc.Command(["true"])._read(tmp_path, ["y"])


@pytest.mark.parametrize("option", ["--report", "--table"])
def test_a_file_is_replaced_whole_or_not_at_all(tmp_path, option):
    post = bc.fit(SQUARE, x := SQUARE.sample(30), wave(x))
    post.save(tmp_path / "model")
    (old := tmp_path / "old").write_text("kept")
    write = "p.report(a)" if option == "--report" else "write_table(p.coefficients(), Path(a))"
    code = f"""
import resource, sys, bayeschaos as bc, matplotlib.figure
from pathlib import Path
from bayeschaos.cli.outfiles import write_table
p, a = bc.load(sys.argv[1]), sys.argv[2]
resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))
{write}"""
    command = [sys.executable, "-B", "-c", code, tmp_path / "model", old]
    assert (
        f"File too large: '{old}'" in subprocess.run(command, capture_output=True, text=True).stderr
    )
    assert old.read_text() == "kept"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_reader_does_not_hold_up_the_study(tmp_path):
    path = tmp_path / "study.sqlite"
    with ThreadPoolExecutor() as pool:
        bc.study(wave, SQUARE, 4, path=path, executor=pool)
        with closing(sqlite3.connect(path)) as reader:
            reader.execute("BEGIN")
            assert reader.execute("SELECT count(*) FROM runs").fetchone() == (4,)
            bc.study(wave, SQUARE, 8, path=path, executor=pool)
            assert_all_right(tmp_path, 8)


def test_status_shows_a_study_at_each_stage(tmp_path, capsys):
    delay = "$([ {{run}} -le 3 ] && echo 0 || echo 60); [ {{run}} != 2 ] || exit 7"
    arguments = write_study(tmp_path, 8, 8, delay)

    def status(*more):
        assert main(["status", *more]) == 0
        return capsys.readouterr().out

    assert main(["status", arguments[1]]) == 1
    assert "has not started" in capsys.readouterr().err
    process = launch(arguments, tmp_path)
    wait_for(lambda: json.loads(status(arguments[1], "--json"))["runs"]["done"] == 2)
    wait_for(lambda: len(started(tmp_path)) == 5)
    text = status(str(tmp_path / "study.sqlite"))
    for words in (
        "goal is to predict y",
        "It is running",
        "2 done, 1 failed, 2 under way",
        "status 7",
    ):
        assert words in text
    assert process.poll() is None
    process.kill()
    process.wait()
    assert "because its process was killed" in status(arguments[1])
    assert "2 under way" in status(arguments[1])
    process = launch_again(arguments, status)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert json.loads(status(arguments[1], "--json"))["study"]["reason"] == "interrupted"
    wait_for(lambda: "under way" not in status(arguments[1]))


def launch_again(arguments, status):
    process = subprocess.Popen(
        [sys.executable, "-m", "bayeschaos", *arguments],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: "It is running" in status(arguments[1]))
    time.sleep(1)
    return process
