"""Calls a Python simulator that the study has pickled, once: `python call.py FOLDER`."""

import gc
import json
import pickle
import random
import sys
from pathlib import Path
from typing import Any

CALL, VALUES = ".call.pickle", "values.json"


def plain(result: Any) -> Any:
    """What a simulator returns for one point, as a list of numbers or a dictionary of them."""
    import numpy as np

    if hasattr(result, "keys") and all(isinstance(key, str) for key in list(result.keys())):
        return {key: np.asarray(result[key], float).item() for key in list(result.keys())}
    return np.asarray(result, float).ravel().tolist()


def _part_streams(run: int) -> None:
    """A copy of a simulator has copies of its generators, which would repeat in every run."""
    import numpy as np

    for thing in gc.get_objects():
        if issubclass(type(thing), np.random.BitGenerator):
            thing.state = type(thing)([thing.random_raw(), run]).state
        elif type(thing) is random.Random:
            thing.seed(thing.getrandbits(64) + (run << 64))


def evaluate(simulator: Any, x: Any, run: int, copied: bool) -> Any:
    function = simulator._loaded() if hasattr(type(simulator), "_loaded") else simulator
    if copied:
        _part_streams(run)
    return plain(function(x))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with (folder / CALL).open("rb") as file:
        sys.path[:] = pickle.load(file)  # so that the simulator's own modules are found
        arguments = pickle.load(file)
    (folder / VALUES).write_text(json.dumps(evaluate(*arguments)), encoding="utf-8")
