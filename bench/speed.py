"""Installs the peers, each in an environment of its own, and races them on the same data."""

import argparse
import os
import statistics
import subprocess
import sys
import time
import venv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import bayeschaos as bc
from common import BOREHOLE, Array, borehole, rms

HERE = Path(__file__).parent
FOLDER = HERE.parent / "build" / "peers"
PACKAGES = {
    "numpy": ["numpy", "scipy"],
    "pytuq": ["pytuq"],
    "chaospy": ["chaospy", "numpy<2.3"],
    "openturns": ["openturns", "numpy"],
    "sklearn": ["scikit-learn"],
}


@dataclass(frozen=True)
class Race:
    job: str
    title: str
    peers: tuple[str, ...]
    tolerance: float
    """Of the difference between two answers, as a share of their size."""


RACES = [
    Race("mean", "1,001 terms at 100,000 points", ("numpy", "pytuq", "chaospy", "openturns"), 1e-9),
    Race("design", "Their design matrix at 10,000 points", ("numpy", "pytuq"), 1e-12),
    Race("fixed_fit", "Fixed prior and indices, 3,000 runs", ("numpy", "pytuq", "openturns"), 1e-3),
    Race("default_fit", "Default fit and intervals, 5 x 100 borehole runs", ("openturns",), 0.03),
    Race("searched_fit", "The same, beside a search over two norms", ("openturns",), 0.03),
    Race("fit_alone", "Those fits alone", ("sklearn",), 0.03),
    Race("grid", "Sparse Gauss grid, 10 inputs, level 4", ("openturns",), 1e-9),
]


def write_data() -> None:
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (3000, 10))
    cube = bc.Inputs({name: bc.Uniform(-1, 1) for name in BOREHOLE})
    lower, upper = np.transpose(list(BOREHOLE.values()))
    designs = [cube.sample(100, seed) for seed in range(5)]
    np.savez(
        FOLDER / "data.npz",
        degrees=bc.Terms.total_degree(10, 4).degrees,
        coefficients=random.normal(size=1001),
        points=random.uniform(-1, 1, (100_000, 10)),
        x=x,
        y=(1 + np.sin(x + 0.3) / np.arange(2, 12)).prod(axis=1) + x[:, 0] * np.cos(x[:, 1]),
        borehole_x=designs,
        borehole_y=[borehole(lower + (upper - lower) * (t + 1) / 2) for t in designs],
        test=cube.sample(200, 99),
    )


def python_of(library: str) -> Path:
    if library not in PACKAGES:
        return Path(sys.executable)
    python, done = FOLDER / library / "bin" / "python", FOLDER / library / "installed"
    if not done.exists():
        venv.create(FOLDER / library, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PACKAGES[library]], check=True)
        done.touch()
    return python


def environment(threads: int) -> dict[str, str]:
    # A forced OpenBLAS core type would slow the peers unfairly.
    kept = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS")}
    return kept | {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}


def lap(library: str, job: str, *more: Path, threads: int = 1) -> tuple[float, Array]:
    script, result = HERE / "racers" / f"with_{library}.py", FOLDER / "result.npz"
    command = [python_of(library), script, job, FOLDER / "data.npz", result, *more]
    subprocess.run(command, env=environment(threads), check=True)
    with np.load(result) as found:
        return float(found["seconds"]), found["answer"]


def import_time(library: str) -> float:
    seconds = []
    for _ in range(7):
        start = time.perf_counter()
        subprocess.run(
            [python_of(library), "-c", f"import {library}"], env=environment(1), check=True
        )
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def show(title: str, ours: float, others: dict[str, float]) -> None:
    parts = [f"{name} {seconds:.3g} s ({seconds / ours:.2f}x)" for name, seconds in others.items()]
    print(f"{title}: {ours:.3g} s; {', '.join(parts)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="such as mean, grid, update, threads or import")
    parser.add_argument("--compiled", type=Path, help="the program built from kernels.cpp")
    parser.add_argument(
        "--peer", type=Path, help="a module with our interface, to race in fit_alone"
    )
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    write_data()
    jobs = options.jobs or [*(race.job for race in RACES), "update", "threads", "import"]
    print(f"One thread, {bc.vector_instructions()}; medians, and each peer's time over ours")
    for race in (race for race in RACES if race.job in jobs):
        laps = {peer: lap(peer, race.job) for peer in race.peers}
        if options.peer and race.job == "fit_alone":
            laps[options.peer.stem] = lap("module", race.job, options.peer)
        seconds, answer = lap("bayeschaos", race.job)
        for peer, (_, theirs) in laps.items():
            if not rms(theirs - answer) <= race.tolerance * rms(answer):
                sys.exit(f"{race.title}: {peer}'s answer differs by {rms(theirs - answer):.2g}")
        show(race.title, seconds, {peer: found[0] for peer, found in laps.items()})
    if "update" in jobs:
        held, again = (lap("bayeschaos", job)[0] for job in ("add_run", "refit"))
        show("One more run after 500, hyperparameters held", held, {"a refit": again})
    for job in ("mean", "predict", "default_fit") if "threads" in jobs else ():
        one, two = (lap("bayeschaos", job, threads=count)[0] for count in (1, 2))
        show(f"Two threads on {job}", two, {"one": one})
    if "import" in jobs:
        show(
            "Starting and importing",
            import_time("bayeschaos"),
            {"openturns": import_time("openturns")},
        )
    if options.compiled:
        subprocess.run([options.compiled], check=True)


if __name__ == "__main__":
    main()
