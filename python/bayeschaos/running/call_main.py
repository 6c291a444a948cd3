"""The script that calls a Python simulator once, in the run's folder."""

import os
import pickle
import sys
from pathlib import Path


def _main(call: bool) -> None:
    folder = Path(os.environ["BAYESCHAOS_RUN"])
    with (folder / ".call.pickle").open("rb") as file:
        sys.path[:] = pickle.load(file)  # before any module of the study's is imported
        copy, point, run = pickle.load(file)
    from bayeschaos.running.call import VALUES, evaluate

    simulator = copy.opened(run, "", at_home=False)
    if call:
        (folder / VALUES).write_bytes(evaluate(simulator, point, run))


# A process of the simulator's own pool runs this script too, and needs the same definitions.
if __name__ in ("__main__", "__mp_main__"):
    _main(call=__name__ == "__main__")
