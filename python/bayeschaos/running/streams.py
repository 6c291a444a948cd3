"""A stream of random numbers for each run.

A copy of a simulator has copies of its generators, and a module that is imported afresh seeds its
own again. Either way every run would draw the same numbers.
"""

import builtins
import gc
import pickle
import random
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import numpy as np

from bayeschaos.running.anatomy import everything_in, is_own

GENERATORS = (
    np.random.BitGenerator,
    np.random.Generator,
    np.random.RandomState,
    np.random.SeedSequence,
    random.Random,
)
_SHARED = np.random.normal.__self__, random.seed.__self__  # type: ignore[attr-defined]

_thread = threading.local()
_import = builtins.__import__


def reseed(things: Iterable[Any], key: int) -> None:
    """Each generator among them, from its own next numbers and the key."""
    for thing in things:
        # isinstance would wake lazy proxies.
        kind: Any = type(thing)
        if not issubclass(type(thing), GENERATORS) or kind is random.SystemRandom:
            continue
        if isinstance(thing, random.Random):
            thing.seed(thing.getrandbits(64) + (key << 64))
        elif isinstance(thing, np.random.SeedSequence):
            kind.__init__(thing, thing.entropy, spawn_key=(*thing.spawn_key, key))
        elif isinstance(thing, np.random.RandomState):
            reseed([thing._bit_generator], key)
            thing.set_state({**thing.get_state(legacy=False), "has_gauss": 0})
        elif isinstance(thing, np.random.Generator):
            reseed([thing.bit_generator], key)
        else:
            thing.state = kind([thing.random_raw(), key]).state
            reseed([thing.seed_seq], key)  # which it spawns from


def reseed_held(simulator: Any, key: int) -> None:
    """Those that it refers to, in a process whose other generators are not ours to touch."""
    held = list(everything_in(simulator))
    functions = [each for each in held if isinstance(each, FunctionType)]
    shared = any("random" in function.__code__.co_names for function in functions)
    reseed([*held, *(_SHARED if shared else ())], key)


def reseed_process(key: int) -> None:
    """Every one, and from now on those of the modules that a run imports."""
    reseed(gc.get_objects(), key)
    builtins.__import__ = _import_and_reseed


@contextmanager
def in_run(key: int) -> Iterator[None]:
    _thread.key = key
    try:
        yield
    finally:
        _thread.key = None


@contextmanager
def reseeding_imports() -> Iterator[None]:
    """Only after the outermost import, so that constants drawn on import stay as they were."""
    key, _thread.key = getattr(_thread, "key", None), None
    known, before = dict(sys.modules), _shared_states()
    try:
        yield
    finally:
        _thread.key = key
    if key is not None:
        new = [m for n, m in dict(sys.modules).items() if known.get(n) is not m and is_own(n)]
        values = [value for module in new for value in getattr(module, "__dict__", {}).values()]
        reseed(everything_in(*values), key)
        if _shared_states() != before:
            reseed(_SHARED, key)


def _shared_states() -> Any:
    return pickle.dumps(_SHARED)


def _import_and_reseed(name: str, *arguments: Any, **keywords: Any) -> Any:
    loaded = sys.modules.get(name)
    wanted = (arguments[2:3] or [keywords.get("fromlist")])[0] or ()
    if getattr(_thread, "key", None) is None or (
        loaded is not None and all(each in vars(loaded) for each in wanted)
    ):
        return _import(name, *arguments, **keywords)
    with reseeding_imports():
        return _import(name, *arguments, **keywords)
