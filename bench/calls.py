"""Times each public call at a usual size and at ten times that, beside a release and the peers.

Every measurement has a process of its own, on one thread unless its name says otherwise. It is the
median of a few tries if it is short. A peer that is not installed is left out.

"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import bayeschaos as bc
import call_peers
from common import Array
from workload import Work, cube, fixed_terms, points, runs, simulator, slopes


def fitting(count: int = 100, size: int = 8, correlation: float = 0, **options: Any) -> Work:
    inputs, (x, y) = cube(size, correlation), runs(count, size)
    return lambda: bc.fit(inputs, x, y, **options)


def asking(question: Callable[[bc.Posterior], object]) -> Callable[[int], Work]:
    """Of a fit of so many runs."""
    return lambda count: partial(question, fitting(count)())


def predicting(call: Callable[[bc.Posterior, Array], object]) -> Callable[[int], Work]:
    return lambda count: partial(call, fitting(count)(), points(20_000))


def fixed(count: int) -> Work:
    work: Any = fitting(count, 10, terms=fixed_terms(), prior=bc.GaussianPrior(), noise=0.01)
    return lambda: work().sobol().total


def fit_and_indices(count: int) -> Work:
    work: Any = fitting(count)
    return lambda: work().sobol().total


def with_gradients(size: int) -> Work:
    return fitting(30, size, gradients=slopes(runs(30, size)[0]))


def curves(positions: int) -> Work:
    (x, y), times = runs(40), np.linspace(0, 4, positions)
    values = np.tanh(5 * (times - y[:, None])) * (1 + x[:, 2:3])
    return lambda: bc.fit(cube(), x, values, positions=times)


def repeats(each: int) -> Work:
    x = runs(40)[0].repeat(each, axis=0)
    y = simulator(x) + 0.1 * np.random.default_rng(0).gamma(2, size=len(x))
    return lambda: bc.fit(cube(), x, y, noise="random").quantile(0.95)


def categories(count: int) -> Work:
    inputs = bc.Inputs({**cube(4), "kind": bc.Categorical(range(6))})
    x = inputs.sample(count)
    return lambda: bc.fit(inputs, x, simulator(x[:, :4]) * (1 + np.sin(x[:, 4]) / 2))


def command(words: str) -> Callable[[int], Work]:
    def prepared(count: int) -> Work:
        (x, y), law = runs(count), "{ distribution = 'uniform', lower = 0, upper = 1 }"
        np.savetxt(
            "runs.csv", np.c_[x, y], delimiter=",", header=",".join([*cube(), "y"]), comments=""
        )
        Path("in.toml").write_text("[inputs]\n" + "".join(f"{name} = {law}\n" for name in cube()))
        Path("y.csv").write_text("y\n2.0\n")
        if "model" in words:
            bc.fit(cube(), x, y).save("model")
        line = [sys.executable, "-m", "bayeschaos", *words.split()]
        return lambda: subprocess.run(line, check=True, capture_output=True)

    return prepared


@dataclass(frozen=True)
class Call:
    """Each function prepares the work for a size, and that work is timed."""

    unit: str
    size: int
    ours: Callable[[int], Work]
    peers: dict[str, Callable[[int], Work]] = field(default_factory=dict)


CALLS = {
    "fit": Call("runs", 100, fitting, call_peers.FITS),
    "fit_indices": Call("runs", 100, fit_and_indices, {"openturns": call_peers.openturns_indices}),
    "fit_fixed": Call("runs", 3000, fixed, {"numpy": call_peers.numpy_fixed}),
    "fit_two_threads": Call("runs", 100, lambda n: fitting(n, threads=2)),
    "fit_inputs": Call("inputs", 20, lambda size: fitting(500, size)),
    "fit_gradients": Call("inputs", 5, with_gradients),
    "fit_curves": Call("positions", 200, curves),
    "fit_repeats": Call("repeats", 5, repeats),
    "fit_categories": Call("runs", 60, categories),
    "call": Call("runs", 100, predicting(lambda post, x: post(x)), call_peers.VALUES),
    "predict": Call(
        "runs", 100, predicting(lambda post, x: post.predict(x).interval()), call_peers.PREDICTIONS
    ),
    "gradient": Call("runs", 100, predicting(bc.Posterior.gradient)),
    "sobol": Call("runs", 100, asking(lambda post: post.sobol().total)),
    "shapley": Call(
        "inputs", 5, lambda d: partial(lambda post: post.sobol().shapley, fitting(100, d, 0.3)())
    ),
    "quantile": Call("runs", 100, asking(lambda post: post.quantile([0.05, 0.5, 0.95]))),
    "cdf": Call("runs", 100, asking(bc.Posterior.cdf)),
    "density": Call("runs", 100, asking(bc.Posterior.density)),
    "main_effect": Call("runs", 100, asking(lambda post: post.main_effect(0))),
    "failure": Call("runs", 100, asking(lambda post: post.failure(bc.Limit("y", upper=4.3)))),
    "under": Call("runs", 100, asking(lambda post: post.under({"x0": bc.Uniform(0, 0.5)}).std())),
    "leave_one_out": Call("runs", 100, asking(bc.Posterior.leave_one_out)),
    "summary": Call("runs", 100, asking(str)),
    "update": Call(
        "runs", 100, asking(lambda p: p.update(x := points(1), simulator(x), refit=False))
    ),
    "suggest": Call("runs", 100, asking(lambda post: post.suggest(5))),
    "calibrate": Call("runs", 100, asking(lambda post: bc.calibrate(post, 2.0, noise=0.02))),
    "minimize": Call(
        "runs",
        25,
        lambda n: lambda: bc.minimize(simulator, cube(4), budget=n),
        {"botorch": call_peers.botorch_minimize},
    ),
    "save_load": Call("runs", 100, asking(lambda post: (post.save("m"), bc.load("m")))),
    "report": Call("runs", 100, asking(lambda post: post.report("report.html"))),
    "export": Call("runs", 100, asking(lambda post: post.export("wing.c"))),
    "cli_analyze": Call("runs", 100, command("analyze runs.csv --inputs in.toml --output y")),
    "cli_suggest": Call("runs", 100, command("suggest model -n 5")),
    "cli_calibrate": Call(
        "runs", 100, command("calibrate model --measured y.csv --measurement-noise 0.02")
    ),
    "cli_export": Call("runs", 100, command("export model wing.c --force")),
    "cli_predict": Call("runs", 100, command("predict model runs.csv")),
}


COMPILED = [
    "fit",
    "call",
    "predict",
    "sobol",
    "quantile",
    "density",
    "main_effect",
    "failure",
    "leave_one_out",
    "update",
    "suggest",
    "calibrate",
    "save_load",
]


def measure(name: str, who: str, size: int) -> None:
    warnings.simplefilter("ignore")
    seconds: list[float] = []
    began = time.perf_counter()
    while not seconds or (len(seconds) < 5 and time.perf_counter() - began < 2):
        work = CALLS[name].peers.get(who, CALLS[name].ours)(size)  # afresh, so nothing is cached
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(json.dumps([np.median(seconds), memory]))


def measured(name: str, who: str, size: int, options: argparse.Namespace) -> list[float]:
    """Seconds, and the process's peak in GB; NaN if it lacks the call or ran out of time."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("OPENBLAS_CORETYPE", None)  # which would slow the peers unfairly
    if who == "release":
        environment["PYTHONPATH"] = str(options.release.resolve())
    line = [sys.executable, Path(__file__).resolve(), "--measure", name, who, str(size)]
    with tempfile.TemporaryDirectory() as folder:
        if who == "C++":
            np.c_[runs(size)].tofile(Path(folder) / "runs")
            line = [options.compiled.resolve(), name, str(size)]
        try:
            done = subprocess.run(
                line, cwd=folder, env=environment, capture_output=True, timeout=options.patience
            )
        except subprocess.TimeoutExpired:
            return [np.nan, np.nan]
    if done.returncode and who == "ours":
        sys.exit(done.stderr.decode())
    return [np.nan, np.nan] if done.returncode else json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", nargs="*", default=CALLS, help=f"some of {', '.join(CALLS)}")
    parser.add_argument("--release", type=Path, help="a folder that holds a release's package")
    parser.add_argument("--compiled", type=Path, help="the program built from calls.cpp")
    parser.add_argument("--size", type=int, help="in place of the two sizes")
    parser.add_argument("--usual", action="store_true", help="leave out ten times the size")
    parser.add_argument("--patience", type=float, default=600, help="seconds for one measurement")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(*options.measure[:2], int(options.measure[2]))
    print("Our time and memory, and each other's time over ours")
    for name in options.calls:
        call = CALLS[name]
        others = ["release"] * bool(options.release) + [p for p in call.peers if find_spec(p)]
        others += ["C++"] * (options.compiled is not None and name in COMPILED)
        sizes = [call.size] if options.usual else [call.size, 10 * call.size]
        for size in [options.size] if options.size else sizes:
            seconds, memory = measured(name, "ours", size, options)
            ratios = (
                f"{who} {measured(name, who, size, options)[0] / seconds:.2f}" for who in others
            )
            print(
                f"{name:16}{size:5} {call.unit:10}{seconds:8.3f} s {memory:5.2f} GB ",
                *ratios,
                flush=True,
            )


if __name__ == "__main__":
    main()
