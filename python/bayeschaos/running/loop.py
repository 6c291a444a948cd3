"""Suggest, run and fit, until the budget is spent or an interval is narrow enough."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._runs import Column
from bayeschaos.posterior import Posterior
from bayeschaos.running.dispatch import Dispatcher
from bayeschaos.running.progress import Progress
from bayeschaos.running.store import Run, Store
from bayeschaos.running.strategy import LEAST_RUNS, Strategy
from bayeschaos.running.values import column_of

_HOPELESS = 8  # failures with no success


def _worked(runs: list[Run]) -> int:
    return sum(run.state == "done" for run in runs)


@dataclass
class Loop:
    strategy: Strategy
    store: Store
    dispatcher: Dispatcher
    obstacle: Callable[[], Exception | None]
    """Why no further run should start."""
    outputs: str | Sequence[str]
    workers: int
    progress: Progress
    reached: bool = False
    crash_value: float | None = None

    def note(self, **changes: Any) -> None:
        self.progress = replace(self.progress, **changes)
        self.store.note(progress=asdict(self.progress))

    def run(self, show: bool) -> tuple[Posterior, list[Run]]:
        from tqdm import tqdm

        budget, told = self.progress.budget, set()
        self.note()
        with tqdm(total=budget, unit="run", leave=False, disable=None if show else True) as bar:
            while True:
                runs = self.store.runs()
                bar.update(sum(run.state != "pending" for run in runs) - bar.n)
                for run in runs:
                    if run.failure and run.id not in told and not bar.disable:
                        told.add(run.id)
                        bar.write(run.failure_report(), file=sys.stderr)
                if not self._step(runs):
                    break
        if (worked := _worked(runs)) < LEAST_RUNS and (failed := [r for r in runs if r.failure]):
            raise ValueError(
                f"{worked} of {len(runs)} runs worked, which is too few; "
                f"{failed[-1].failure_report()}"
            )
        posterior = self._fitted(runs)
        self.reached = self._is_narrow(posterior)
        spent = "budget" if len(runs) >= budget else "exhausted"
        self.note(reason="width" if self.reached else spent)
        return posterior, runs

    def _step(self, runs: list[Run]) -> bool:
        """Starts runs, chooses more, or waits. False if nothing is left to do."""
        flying = self.dispatcher.flying
        waiting = [run for run in runs if run.state == "pending" and run.id not in flying]
        free = self.workers - len(flying)
        if waiting and free and (obstacle := self.obstacle()):
            if not flying:  # those under way may finish
                raise obstacle
            self.dispatcher.wait()
            return True
        for run in waiting[:free]:
            self.dispatcher.submit(run)
        if len(more := self._more(runs, free - len(waiting))):
            self.store.add(more)
        elif flying:
            self.dispatcher.wait()
        else:
            return False
        return True

    def _more(self, runs: list[Run], free: int) -> Array:
        size, count = len(self.strategy.inputs), min(free, self.progress.budget - len(runs))
        worked = _worked(runs)
        hopeless = worked == 0 and sum(run.state == "failed" for run in runs) >= _HOPELESS
        if count <= 0 or self.reached or hopeless:
            return np.empty((0, size))
        taken = np.reshape([run.x for run in runs], (-1, size))
        if len(runs) < self.strategy.initial:
            return self.strategy.first_points(taken, min(count, self.strategy.initial - len(runs)))
        if worked < LEAST_RUNS:
            return self.strategy.first_points(taken, count)
        posterior = self._fitted(runs)
        # A fit of part of the first design is too rough to stop on.
        self.reached = len(posterior.y) >= self.strategy.initial and self._is_narrow(posterior)
        pending = taken[[run.state == "pending" for run in runs]]
        return self.strategy.next_points(posterior, 0 if self.reached else count, pending)

    def _is_narrow(self, posterior: Posterior) -> bool:
        # Runs that all agree may only have missed where the output is active.
        y = posterior.y.reshape(len(posterior.y), -1)
        if self.strategy.output is not None:
            y = y[:, posterior._layout.span(self.strategy.output)]
        varies = bool((np.nanmax(y, axis=0) > np.nanmin(y, axis=0)).any())
        if self.progress.width_asked is None or not varies:
            return False
        width = self.strategy.width(posterior, self.progress.relative)
        self.note(width=width if math.isfinite(width) else None)
        return width <= self.progress.width_asked

    def _fitted(self, runs: list[Run]) -> Posterior:
        ended = [run for run in runs if run.state != "pending"]
        x = np.array([run.x for run in ended])
        columns = list(map(column_of, zip(*(run.y for run in ended), strict=True)))
        names = [self.outputs] if isinstance(self.outputs, str) else self.outputs
        y, self.crash_value = self.strategy.without_crashes(
            x, dict(zip(names, columns, strict=True))
        )
        if isinstance(self.outputs, str) and isinstance(columns[0], np.ndarray):
            return self.strategy.fitted(x, Column(y[self.outputs], self.outputs))
        return self.strategy.fitted(x, y)
