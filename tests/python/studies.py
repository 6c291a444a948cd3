"""Small studies, and ways to start them and look into them."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
import warnings
from contextlib import closing, contextmanager

import numpy as np

import bayeschaos as bc
from simulators import alike

SQUARE = alike(bc.Uniform(0, 1), 2)
STUDY = """
[study]
budget = {budget}
initial = {initial}
workers = 2
[simulator]
command = ["sh", "job.sh"]
templates = ["job.sh"]
outputs = "y"
[inputs]
a = {{ distribution = "uniform", lower = 0, upper = 1 }}
b = {{ distribution = "uniform", lower = 0, upper = 1 }}
"""
JOB = """
echo "{{a}} {{b}}" >> "{{here}}/started"
sleep %s
awk 'BEGIN { printf "y = %%.17g\\n", {{a}} + sin(3 * {{b}}) }'
"""


def wave(x):
    return x[:, 0] + np.sin(3 * x[:, 1])


def dies_on_the_left(x):
    return os._exit(3) if x[0, 0] < 0.15 else wave(x)


def write_study(folder, budget, initial, seconds):
    (folder / "job.sh").write_text(JOB % seconds)
    (folder / "study.toml").write_text(STUDY.format(budget=budget, initial=initial))
    return ["run", str(folder / "study.toml")]


def started(folder):
    return (folder / "started").read_text().splitlines() if (folder / "started").exists() else []


def launch(arguments, folder):
    """Returns once the study has started one more run, or has ended."""
    before = len(started(folder))
    process = subprocess.Popen(
        [sys.executable, "-m", "bayeschaos", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(started(folder)) == before and process.poll() is None:
        time.sleep(0.01)
    return process


def stored(folder):
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        return db.execute("SELECT x, y, state FROM runs").fetchall()


@contextmanager
def dask_executor(workers, threads=1):
    with warnings.catch_warnings(action="ignore"):
        from distributed import Client, LocalCluster

        before = dict(os.environ)  # which Dask changes
        options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
        try:
            with (
                LocalCluster(n_workers=workers, threads_per_worker=threads, **options) as cluster,
                Client(cluster) as client,
            ):
                yield client.get_executor(pure=False)
        finally:
            for name in os.environ.keys() - before.keys():
                del os.environ[name]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
