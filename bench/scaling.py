"""Large tables on one thread: beside scikit-learn, and as the runs or the inputs grow."""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np

import bayeschaos as bc
from common import Array, rms, score
from peers import gaussian_process


def simulator(x: Array) -> Array:
    weights = 1 / np.arange(1, x.shape[1] + 1)
    return np.sin(x @ weights) + 1 / (1 + x**2 @ weights) + x[:, 1] * np.cos(2 * x[:, 2])


def table(runs: int, size: int) -> tuple[bc.Inputs, Array, Array]:
    inputs = bc.Inputs({f"x{k}": bc.Uniform(-1, 1) for k in range(size)})
    x = np.random.default_rng(0).uniform(-1, 1, (runs + 1000, size))
    return inputs, x[:runs], x[runs:]


def ours(runs: int, size: int) -> str:
    inputs, x, test = table(runs, size)
    start = time.perf_counter()
    post = bc.fit(inputs, x, simulator(x), threads=1)
    fitted = time.perf_counter()
    str(post)
    summed_up = time.perf_counter()
    error, coverage = score(post, test, simulator(test))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kilobytes
    return (
        f"fit {fitted - start:.1f} s, summary {summed_up - fitted:.1f} s, {memory:.2f} GB; "
        f"error {error:.2g}, coverage {coverage:.2f}"
    )


def theirs(runs: int, size: int) -> str:
    _, x, test = table(runs, size)
    start = time.perf_counter()
    model = gaussian_process(x, simulator(x), restarts=0)
    seconds = time.perf_counter() - start
    return f"scikit-learn {seconds:.1f} s; error {rms(model.predict(test) - simulator(test)):.2g}"


def main() -> None:
    jobs = [(ours, 1000, 10), (theirs, 1000, 10), (ours, 10_000, 10), (ours, 100_000, 10)]
    for job, runs, size in [*jobs, (ours, 500, 200)]:
        with ProcessPoolExecutor(1) as pool:  # so that its memory is its own
            print(
                f"{runs} runs of {size} inputs:", pool.submit(job, runs, size).result(), flush=True
            )


if __name__ == "__main__":
    main()
