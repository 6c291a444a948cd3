"""Exported C beside the library, for one point at a time, and how long a report takes.

Give the folder of another release's package to time its report too, on one thread.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import bayeschaos as bc
from common import BOREHOLE, borehole, ishigami, race

POINTS = 500
LOOP = """
void loop(const double *x, double *y, int points, int inputs) {
  int k;
  for (k = 0; k < points; ++k) wing(x + k * inputs, y);
}
"""
REPORT = """
import time, bayeschaos as bc
from common import BOREHOLE, borehole
inputs = bc.Inputs({name: bc.Uniform(*ends) for name, ends in BOREHOLE.items()})
post = bc.fit(inputs, x := inputs.sample(100), borehole(x), threads=1)
start = time.perf_counter()
post.report("report.html")
print(time.perf_counter() - start)
"""


def models() -> Iterator[tuple[str, bc.Posterior]]:
    well = bc.Inputs({name: bc.Uniform(*ends) for name, ends in BOREHOLE.items()})
    for runs in 30, 100, 500:
        yield f"borehole, {runs}", bc.fit(well, x := well.sample(runs), borehole(x), threads=1)
    cube = bc.Inputs(dict.fromkeys("abc", bc.Uniform(-np.pi, np.pi)))
    x, times = cube.sample(60), np.linspace(-3, 3, 300)
    yield "ishigami", bc.fit(cube, x, ishigami(x), threads=1)
    yield "peak", bc.fit(cube, x, 1 / (0.5 + (x[:, :2] ** 2).sum(1)), threads=1)
    yield "jump", bc.fit(cube, x, 3 * (x[:, 0] > x[:, 1]) + np.sin(x[:, 2]), threads=1)
    front = (4 + x[:, 1:2]) * np.tanh(5 * times - 3 * x[:, :1])
    yield "front", bc.fit(cube, x, front, positions=times, threads=1)


def compare(name: str, post: bc.Posterior, folder: Path) -> None:
    source, x = folder / "wing.c", post.inputs.sample(POINTS, 1)
    post.export(source)
    source.write_text(source.read_text() + LOOP)
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", source, "-o", folder / name, "-lm"], check=True
    )
    library, y = ctypes.CDLL(str(folder / name)), np.empty(len(post.outputs))
    core, rows = post._core.mean_function, list(x[:, None])
    ours, theirs, in_bulk = race(
        lambda _: library.loop(x.ctypes, y.ctypes, POINTS, x.shape[1]),
        lambda _: [core.values(row, 1) for row in rows],
        lambda _: post(x),
    )
    stds = np.empty((POINTS, len(y)))
    for point, std in zip(x, stds, strict=True):
        library.wing_std(point.ctypes, std.ctypes)
    miss = abs(stds / (post.predict(x).std.reshape(stds.shape) + 1e-300) - 1)
    print(
        f"{name:14} {1e6 * ours / POINTS:6.1f} us: {ours / theirs:.2f} of the library's for one "
        f"point, {ours / in_bulk:.1f} of a point in bulk. std is off by {np.median(miss):.1%}, at "
        f"most {miss.max():.1%}. {source.stat().st_size / 1e6:.1f} MB"
    )


def report_time(package: str, folder: str) -> float:
    paths = os.pathsep.join(filter(None, [package, str(Path(__file__).parent.resolve())]))
    command, environment = [sys.executable, "-c", REPORT], os.environ | {"PYTHONPATH": paths}
    return min(float(subprocess.check_output(command, cwd=folder, env=environment)) for _ in "123")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, post in models():
            compare(name, post, Path(folder))
        for package in "", *sys.argv[1:]:
            print(f"report of {package or 'this version'}: {report_time(package, folder):.2f} s")
