"""Times one job of one library, in that library's own environment: `SCRIPT JOB DATA RESULT`."""

import statistics
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Data = Mapping[str, Any]
Work = Callable[[], Any]


def serve(*jobs: Callable[[Data], Work]) -> None:
    """A job prepares from the data, and returns the work to time, which gives the answer."""
    name, data, result = sys.argv[1:4]
    work = {job.__name__: job for job in jobs}[name](dict(np.load(data)))
    seconds: list[float] = []
    while len(seconds) < 3 or (sum(seconds) < 1.5 and len(seconds) < 25):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    # A function is the answer put off, so that checking it is not timed.
    answer = np.ravel(answer() if callable(answer) else answer)
    np.savez(result, seconds=statistics.median(seconds), answer=answer)


def borehole_runs(data: Data) -> list[tuple[Any, Any]]:
    """Several designs, since a fit's time depends on them. The first one's answer is checked."""
    return list(zip(data["borehole_x"], data["borehole_y"], strict=True))


def norms(degrees: Any) -> Any:
    """(terms) From Legendre's own polynomials to orthonormal ones."""
    return np.sqrt(2 * degrees + 1).prod(axis=1)


def integrals(nodes: Any, weights: Any) -> Any:
    """Of polynomials that any sparse Gauss grid of level 4 gets right."""
    return [weights @ (nodes[:, 0] * nodes[:, 1]) ** 4, weights @ nodes[:, 2] ** 8]
