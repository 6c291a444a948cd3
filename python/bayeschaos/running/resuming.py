"""Taking up a stored study: is the simulator the same, and which runs are to be done again?"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._names import listed
from bayeschaos.running import folder as run_folder
from bayeschaos.running.dispatch import tell_to_stop
from bayeschaos.running.fingerprint import Part, Role, changed, parts_of
from bayeschaos.running.locks import is_locked
from bayeschaos.running.store import Run, Store
from bayeschaos.running.strategy import LEAST_RUNS
from bayeschaos.running.task import Outcome, Task
from bayeschaos.running.values import has_value


def refusal(parts: list[Part]) -> str:
    names, verb = listed((part.name for part in parts), 4), "has" if len(parts) == 1 else "have"
    return (
        f"{names} {verb} changed since the earlier runs, which may not agree with new ones. Undo "
        "that, or give another store. If the runs are still valid, resume once with "
        "--accept-change, or accept_change=True in Python"
    )


class Watch:
    """Compares the simulator with the one whose runs the store holds."""

    def __init__(self, store: Store, simulator: Any) -> None:
        self._store, self._simulator = store, simulator
        outputs = Part("the outputs' names", repr(store.definition["outputs"]), Role.READING)
        self._parts = [*parts_of(simulator), outputs]
        self._done_before = 0
        self._runs_left_them_alone = False

    def _count_done(self) -> int:
        return sum(run.state == "done" for run in self._store.runs())

    def adopt(self, task_of: Callable[[Run], Task], accept_change: bool) -> bool:
        """Refuses a change that matters. Returns whether the outputs are now read otherwise."""
        store, runs = self._store, self._store.runs()
        pending = [run for run in runs if run.state == "pending"]
        if "simulator" not in store.definition:
            _refuse_live_runs_of_format_1(store, pending)
        old = dict(store.definition.get("simulator", {}))
        if not store.definition.get("progress", {}).get("reason"):  # killed before it could notice
            old |= {
                p.name: None for p in changed(self._parts, old) if p.has_only_grown(old[p.name])
            }
        changes = changed(self._parts, old)
        # What a simulator is known to write is not watched again.
        written = {p.name for p in self._parts if p.role is Role.DATA and not old.get(p.name, "?")}
        new = {part.name: None if part.name in written else part.digest() for part in self._parts}
        of_runs = [part for part in changes if part.role is not Role.READING]
        # A run that gave only some of its outputs counts as failed, but its values are used.
        valued = [run for run in runs if any(map(has_value, run.y))]
        ended = (task_of(run).outcome() for run in pending if of_runs)
        if changes and not accept_change and (valued or any(o and not o.failure for o in ended)):
            raise ValueError(f"{store.path} cannot be resumed: {refusal(changes)}")
        if read_otherwise := len(of_runs) < len(changes):
            _read_again(store, [(run, task_of(run).outcome()) for run in valued], bool(of_runs))
        if not of_runs or accept_change:
            store.note(simulator=new)
        else:
            # It is being mended, and whatever its folders hold is of the old one.
            for run in pending:
                tell_to_stop(store.folder(run))
            store.start_over(simulator=new)
        self._done_before = self._count_done() + len(pending)
        return read_otherwise

    def edits(self, afresh: bool = False) -> list[Part]:
        """What has been edited while the study ran. What the runs write is no longer watched.

        afresh: whether to look at a function's variables too, which takes longer.
        """
        old = self._store.definition["simulator"]
        files = (part for part in self._parts if isinstance(part.content, Path))
        changes = changed(parts_of(self._simulator) if afresh else files, old)
        edits = [
            part
            for part in changes
            if part.role is Role.CODE
            or (
                self._runs_left_them_alone
                and isinstance(part.content, Path)
                and not part.has_only_grown(old[part.name])
            )
        ]
        self._store.note(simulator=old | {p.name: None for p in changes if p not in edits})
        self._runs_left_them_alone |= self._count_done() > self._done_before
        return edits


def _read_again(store: Store, found: list[tuple[Run, Outcome | None]], other_changes: bool) -> None:
    """So that the earlier runs are of the same quantity as the next ones."""
    for run, outcome in found:
        readable = outcome is not None and outcome.values is not None
        if not other_changes and not readable:
            cause = outcome.failure if outcome else "its folder is gone"
            raise ValueError(f"run {run.id} cannot be read in the new way: {cause}")
        if other_changes and outcome and not outcome.failure and outcome.values != run.y:
            raise ValueError(
                f"run {run.id} gives other values when it is read in the new way. If those are "
                "right, accept that change alone first; if not, give another store"
            )
    for run, outcome in () if other_changes else found:
        if outcome:
            store.finish(run.id, outcome)


def _refuse_live_runs_of_format_1(store: Store, pending: list[Run]) -> None:
    """Their supervisors hold another kind of lock, so a second attempt would not wait for them."""
    if folders := {str(store.folder(run)): run.id for run in pending}:
        import psutil  # slow to import

        for process in psutil.process_iter(["cmdline"]):
            for folder in folders.keys() & (process.info["cmdline"] or ())[-2:-1]:
                raise ValueError(
                    f"run {folders[folder]} is still under way; resume when it has ended"
                )


def review(
    store: Store,
    task_of: Callable[[Run], Task],
    as_read: Callable[[Array], Array],
    retry: bool,
    read_otherwise: bool,
) -> None:
    runs = store.runs()
    # A study in which nothing worked was stopped so that the simulator could be mended.
    states = [run.state for run in runs]
    mended = states.count("failed") >= LEAST_RUNS and "done" not in states and not read_otherwise
    for run in (each for each in runs if each.state != "done"):
        # The mistake of a failed run may be only in how its output was read.
        task = task_of(run)
        outcome = task.outcome()
        if run.state == "failed" and (retry or mended) and (not outcome or outcome.failure):
            (task.folder / run_folder.ENDED).unlink(missing_ok=True)
            store.reopen(run.id, run.x)
        elif outcome and outcome.failure != (run.failure or ""):
            store.finish(run.id, outcome)
    for run in (each for each in store.runs() if each.state == "pending"):
        # The templates' formats may be new.
        x, folder = as_read(np.array([run.x]))[0].tolist(), store.folder(run)
        under_way = is_locked(folder / run_folder.LOCK) or run_folder.ending_of(folder)
        if x != run.x and not under_way:
            store.reopen(run.id, x)
