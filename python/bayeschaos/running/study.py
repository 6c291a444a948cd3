"""Running a simulator where it teaches most, with every run kept."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from pickle import PicklingError
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np

from bayeschaos._arrays import Array, number, seed_of, whole
from bayeschaos._crash_values import crash_note
from bayeschaos._frames import Frame, Tabular
from bayeschaos._names import listed
from bayeschaos._report.answers import answer_to
from bayeschaos._report.findings import findings
from bayeschaos.goals import Goal
from bayeschaos.inputs import Inputs, as_inputs
from bayeschaos.outputs import Output
from bayeschaos.posterior import Posterior
from bayeschaos.running import streams
from bayeschaos.running.bridge import UMBridge
from bayeschaos.running.call import Copy
from bayeschaos.running.command import Command
from bayeschaos.running.dispatch import Dispatcher
from bayeschaos.running.loop import Loop
from bayeschaos.running.progress import Progress
from bayeschaos.running.resuming import Watch, refusal, review
from bayeschaos.running.store import Run, Store
from bayeschaos.running.strategy import LEAST_RUNS, Strategy, default_initial
from bayeschaos.running.task import Task


@dataclass(frozen=True)
class Study(Tabular):
    """Print it for its goal, why it stopped, and the posterior's summary."""

    posterior: Posterior
    runs: list[Run]
    """Each with its .id, .x, .y, .state, .failure and .seconds."""
    reached: bool
    """Whether it ended because the interval was narrow enough."""
    goal: Goal | None = None
    """None only in a study that 0.1.0 pickled, as is the reason."""
    _progress: Progress | None = None
    crash_value: float | None = None
    """A repeated extreme value that the search for an optimum took to mark a crash."""
    _output: str | None = None

    @property
    def reason(self) -> str | None:
        """Why it stopped: "width", "budget", or "exhausted" if no new point was left."""
        return self._progress.reason if self._progress else None

    def to_frame(self) -> Frame:
        """A row for each run: its number, inputs and outputs."""
        import pandas as pd  # slow to import

        names = ["run", *self.posterior.inputs, *self.posterior.outputs]
        rows = zip(self.runs, self.posterior.y.reshape(len(self.runs), -1).tolist(), strict=True)
        return pd.DataFrame([[run.id, *run.x, *y] for run, y in rows], columns=names)

    def report(self, path: str | PathLike[str]) -> None:
        """Write the posterior's HTML page, led by the answer to the study's goal."""
        from bayeschaos._report.page import write_report  # which only a report needs

        found = findings(self.posterior, [run.id for run in self.runs])
        answer = answer_to(self.goal or "surrogate", self.posterior, self._output)
        write_report(self.posterior, Path(path), found, [answer], story=self._story())

    def __str__(self) -> str:
        return f"{self._story()}\n\n{self.posterior}".lstrip("\n")

    def _story(self) -> str:
        story = self._progress.describe(len(self.runs)) if self._progress else ""
        return story if self.crash_value is None else f"{story}\n{crash_note(self.crash_value)}"


def study(
    simulator: Callable[[Array], Any] | Command,
    inputs: Mapping[str, Any],
    budget: int,
    *,
    goal: Goal = "surrogate",
    width: float | None = None,
    relative_width: float | None = None,
    outputs: str | Sequence[str] | Mapping[str, Output] | None = None,
    output: str | None = None,
    path: str | PathLike[str] | None = None,
    initial: int | None = None,
    workers: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
    retry: bool = False,
    accept_change: bool = False,
    noise: float | Literal["learn", "random"] | None = None,
    prior: Any = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> Study:
    """Run a simulator at the points that serve a goal best.

    simulator: a Command, a DakotaDriver, a UMBridge, or a function from (1, inputs) to outputs.
        An output may be a curve: a list of values, or `Curves` of one run.
    budget: how many runs in all, failed ones too. initial: how many of them fill the space first.
    goal, output: see `Posterior.suggest`. width: stop once the goal's 95% interval is this narrow.
    relative_width: or once its width is this share of the estimate, as suits a small probability.
    outputs: the output's name, a list of names, or an `Output` by name. By default a Command's
        own names, or "y".
    path: an SQLite file for the runs. The same call with it resumes. Without it nothing is kept.
    workers: how many runs at a time. executor: where; by default in local processes.
    timeout: seconds after which a run is stopped, and counts as failed.
    retry: whether to do the runs again that had failed before, as after an outage.
    accept_change: whether to resume although the simulator has changed, and keep its old runs.
    noise, prior, threads: see `fit`. progress: whether to show a bar on a terminal.
    """
    inputs, budget = as_inputs(inputs), whole(budget, "the budget", LEAST_RUNS)
    workers = whole(workers, "workers", 1)
    outputs = _default_outputs(simulator) if outputs is None else outputs
    if isinstance(outputs, Mapping):
        inputs = Inputs(inputs, outputs=inputs.outputs | dict(outputs))
        outputs = list(outputs)
    names = (outputs,) if isinstance(outputs, str) else tuple(outputs)
    distinct = all(isinstance(name, str) for name in names) and {*names, *inputs}
    if not distinct or len(distinct) < len(names) + len(inputs):
        raise ValueError("each output needs a name that no other output or input has")
    if (relative := relative_width is not None) and width is not None:
        raise ValueError("give width or relative_width, not both")
    width = relative_width if relative else width
    width, timeout = _positive(width, "the width"), _positive(timeout, "the timeout")
    file = None if path is None else Path(path).resolve()
    in_threads = isinstance(executor, ThreadPoolExecutor) and timeout is None
    _check_simulator(simulator, inputs, names, file, in_threads)
    as_read = partial(simulator._as_read, inputs) if isinstance(simulator, Command) else np.array
    initial = default_initial(inputs, budget) if initial is None else whole(initial, "initial", 1)
    options = {"noise": noise, "prior": prior, "threads": threads}
    initial = min(initial, budget)
    strategy = Strategy(inputs, goal, output, initial, budget, seed_of(seed), options, as_read)
    strategy.rehearse(names, width is not None)
    plan = Progress.at_start(goal, str(output or listed(names, 4)), budget, width)
    plan = replace(plan, relative=relative)
    with _place(file) as place, Store(place, inputs, names) as store:

        def task_of(run: Run) -> Task:
            point, folder = _point(inputs, run.x), store.folder(run)
            return Task(simulator, run.id, point, names, folder, timeout, timeout is not None)

        watch = Watch(store, simulator)
        review(store, task_of, as_read, retry, read_otherwise=watch.adopt(task_of, accept_change))
        if in_threads and (earlier := store.runs()) and callable(simulator):
            # Its script has started again, and so have its generators.
            streams.reseed_held(simulator, len(earlier))
        obstacle = partial(_obstacle, simulator, watch, inputs, names)
        dispatcher = Dispatcher(store, task_of, executor, workers)
        loop = Loop(strategy, store, dispatcher, obstacle, outputs, workers, plan)
        with _noting_the_end(loop, watch), dispatcher:
            posterior, runs = loop.run(progress)
    runs = [replace(run, x=inputs._shown(np.array(run.x)).tolist()) for run in runs]
    return Study(posterior, runs, loop.reached, goal, loop.progress, loop.crash_value, output)


def _positive(value: Any, what: str) -> float | None:
    if value is not None and not number(value, what) > 0:
        raise ValueError(f"{what} must be positive, not {value}")
    return None if value is None else float(value)


def _default_outputs(simulator: Any) -> str | list[str]:
    names = list(simulator._picks) if isinstance(simulator, Command) else []
    return names if len(names) > 1 else (names or ["y"])[0]


def _point(inputs: Inputs, x: list[float]) -> dict[str, float | str]:
    """With an int for each input that takes only whole numbers, and categories by name."""
    return {
        name: int(value) if law._whole and value.is_integer() else law._shown(value)
        for (name, law), value in zip(inputs.items(), x, strict=True)
    }


@contextmanager
def _place(file: Path | None) -> Iterator[Path]:
    if file is not None:
        yield file
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            yield Path(folder).resolve() / "study.sqlite"
        except ValueError as error:
            if folder in str(error):
                error.add_note("Without path=, the runs' folders are not kept.")
            raise


def _check_simulator(
    simulator: Any, inputs: Inputs, outputs: Sequence[str], store: Path | None, in_threads: bool
) -> None:
    if isinstance(simulator, Command):
        simulator._check(inputs, outputs, store)
        return
    if isinstance(simulator, UMBridge) and inputs._categories:
        raise ValueError("a UM-Bridge server takes only numbers, so give the categories as numbers")
    if not callable(simulator):
        raise ValueError(f"a simulator is a function or a Command, not {simulator!r}")
    try:
        if not in_threads:
            Copy.of(simulator)
    except (TypeError, PicklingError) as error:
        raise ValueError(
            f"the simulator cannot be sent to another process: {error}. Use a "
            "ThreadPoolExecutor and no timeout"
        ) from None


def _obstacle(
    simulator: Any, watch: Watch, inputs: Inputs, outputs: Sequence[str]
) -> Exception | None:
    """Why no run should start now, if there is a reason."""
    if edits := watch.edits():
        return ValueError(f"the study has stopped: {refusal(edits)}")
    try:
        if isinstance(simulator, UMBridge):  # or a server that is down would use up the budget
            simulator._check(inputs.names, outputs)
    except (OSError, ValueError) as error:
        return error
    return None


@contextmanager
def _noting_the_end(loop: Loop, watch: Watch) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        with suppress(OSError):  # the disk may be full
            if isinstance(error, Exception):
                loop.note(reason="error", error=str(error).encode(errors="replace").decode())
            else:
                loop.note(reason="interrupted")
        if isinstance(error, OSError):
            error.add_note("The finished runs are kept. Mend this, and resume the study.")
        raise
    finally:
        with suppress(OSError):
            watch.edits(afresh=True)
