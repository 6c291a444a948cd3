"""Threads, vector instructions and Ctrl-C."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bayeschaos as bc
from simulators import alike, fitted, smooth

INPUTS = alike(bc.Uniform(-1, 1), 4)


@pytest.mark.parametrize("options", [{"runs": 140}, {"runs": 30, "degree": 3, "noise": "learn"}])
def test_threads_do_not_change_a_result(options):
    points = INPUTS.sample(5000)

    def results(threads):
        post = fitted(smooth, INPUTS, threads=threads, **options)
        sobol = post.sobol().total.draws
        return post(points), post.predict(points[:500]).std, sobol, post.draw(5)(points)

    for alone, together in zip(results(1), results(7), strict=True):
        assert_array_equal(alone, together)


def test_other_python_threads_run_meanwhile():
    x = INPUTS.sample(150)
    shares = []
    worker = threading.Thread(
        target=lambda: bc.fit(INPUTS, x, abs(x.sum(1)), progress=shares.append)
    )
    worker.start()
    turns = 0
    while worker.is_alive():
        turns += 1
        worker.join(0.001)
    assert turns > 3 * len(shares)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def run_python(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", code],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
    )


def test_every_instruction_set_gives_the_same_answer():
    code = """
import json, numpy as np, bayeschaos as bc
inputs = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Normal(0, 1)})
x = inputs.sample(45)
y = np.exp(x[:, 0]) + x[:, 1]
fixed = bc.fit(inputs, x, y, degree=6, prior=bc.GaussianPrior(), noise=0.1).predict(x)
default = bc.fit(inputs, x, y).mean().value
print(json.dumps([bc.vector_instructions(), [default, *fixed.value, *fixed.std]]))
"""
    answers = dict(
        json.loads(run_python(code, BAYESCHAOS_SIMD=name).communicate()[0])
        for name in ("portable", "avx2", "avx512")
    )
    assert answers["portable"][0] == pytest.approx(np.e - 1, rel=1e-6)
    for answer in answers.values():
        assert_allclose(answer, answers["portable"], rtol=1e-6)


@pytest.mark.parametrize("after", [0, 0.2], ids=["in the minimiser", "in the sampler"])
def test_ctrl_c_interrupts_a_fit(after):
    code = f"""
import signal, numpy as np, bayeschaos as bc
signal.signal(signal.SIGINT, signal.default_int_handler)
inputs = bc.Inputs({{f"x{{k}}": bc.Uniform(0, 1) for k in range(30)}})
x, seen = np.random.default_rng(0).random((500, 30)), []
def progress(done):
    if done >= {after} and not seen:
        print("started", flush=True)
        seen.append(done)
try:
    bc.fit(inputs, x, np.sin(x.sum(1)), progress=progress)
except KeyboardInterrupt:
    print("interrupted", bc.fit(inputs, x[:9], x[:9, 0]).outputs)
"""
    with run_python(code) as process:
        assert process.stdout.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == "interrupted ('y',)\n"


@pytest.mark.parametrize("work", ["bc.fit(inputs, x, np.sin(x.sum(1)))", "inputs.sample(40)"])
@pytest.mark.parametrize("after", [0.02, 0.1, 0.4])
def test_python_exits_cleanly_beside_a_daemon_thread(work, after):
    code = f"""
import threading, time, numpy as np, bayeschaos as bc
inputs = bc.Inputs({{f"x{{k}}": bc.Uniform(0, 1) for k in range(8)}})
x = inputs.sample(80)
def work():
    while True:
        {work}
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep({after})
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_long_call_shows_progress_only_on_a_terminal(monkeypatch, capsys):
    inputs = bc.Inputs({"a": bc.Uniform(0, 1)})
    post = bc.fit(inputs, x := inputs.sample(8), np.sin(x[:, 0]))
    for terminal in False, True:
        delays = []
        slow = post.derive(
            lambda y, delays=delays: (time.sleep(delays.pop() if delays else 0), y)[1]
        )
        monkeypatch.setattr("sys.stderr.isatty", lambda terminal=terminal: terminal)
        delays.append(2)
        slow.quantile(0.5)
        assert ("bayeschaos: " in capsys.readouterr().err) == terminal
