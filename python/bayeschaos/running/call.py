"""Calls a Python simulator that the study has pickled, once: `python call.py FOLDER`."""

import json
import pickle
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


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with (folder / CALL).open("rb") as file:
        sys.path[:] = pickle.load(file)  # so that the simulator's own modules are found
        function, x = pickle.load(file)
    (folder / VALUES).write_text(json.dumps(plain(function(x))), encoding="utf-8")
