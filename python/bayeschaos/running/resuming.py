"""Taking up a stored study: is the simulator the same, and which runs are to be done again?"""

from collections.abc import Callable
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
from bayeschaos.running.task import Task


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
        self._store, self._simulator, self._parts = store, simulator, parts_of(simulator)

    def adopt(self, accept_change: bool) -> bool:
        """Whether the folders of finished runs are to be read anew."""
        store, runs = self._store, self._store.runs()
        old = store.definition.get("simulator", {})
        changes = changed(self._parts, old)
        # What a simulator is known to write is not watched again.
        written = {p.name for p in self._parts if p.role is Role.DATA and not old.get(p.name, "?")}
        new = {part.name: None if part.name in written else part.digest() for part in self._parts}
        only_reading = all(part.role is Role.READING for part in changes)
        # A run that gave only some of its outputs counts as failed, but its values are used.
        if changes and not accept_change and any(np.isfinite(run.y).any() for run in runs):
            raise ValueError(f"{store.path} cannot be resumed: {refusal(changes)}")
        if only_reading or accept_change:
            store.note(simulator=new)
        else:
            # It is being mended, and whatever its folders hold is of the old one.
            for run in (each for each in runs if each.state == "pending"):
                tell_to_stop(store.folder(run))
            store.start_over(simulator=new)
        return bool(changes) and only_reading

    def edits(self, afresh: bool = False) -> list[Part]:
        """The code that has changed while the study ran. Data that has is no longer watched.

        afresh: whether to look at a function's variables too, which takes longer.
        """
        old = self._store.definition["simulator"]
        files = (part for part in self._parts if not isinstance(part.content, str | bytes))
        changes = changed(parts_of(self._simulator) if afresh else files, old)
        self._store.note(simulator=old | {p.name: None for p in changes if p.role is Role.DATA})
        return [part for part in changes if part.role is Role.CODE]


def review(
    store: Store,
    task_of: Callable[[Run], Task],
    as_read: Callable[[Array], Array],
    retry: bool,
    read_anew: bool,
) -> None:
    runs = store.runs()
    # A study in which nothing worked was stopped so that the simulator could be mended.
    states = [run.state for run in runs]
    retry = retry or (states.count("failed") >= LEAST_RUNS and "done" not in states)
    for run in runs:
        if run.state == "done" and not read_anew:
            continue
        # The mistake of a failed run may be only in how its output was read.
        task = task_of(run)
        outcome = task.outcome()
        if outcome and (not outcome.failure or run.state != "failed"):
            store.finish(run.id, outcome)
        elif run.state == "failed" and retry:
            (task.folder / run_folder.ENDED).unlink(missing_ok=True)
            store.reopen(run.id, run.x)
    for run in (each for each in store.runs() if each.state == "pending"):
        # The templates' formats may be new.
        x, folder = as_read(np.array([run.x]))[0].tolist(), store.folder(run)
        under_way = is_locked(folder / run_folder.LOCK) or run_folder.ending_of(folder)
        if x != run.x and not under_way:
            store.reopen(run.id, x)
