"""Any module with this package's `fit`, `Inputs` and `Uniform`; its file is the last argument."""

import runpy
import sys

from lap import Data, Work, borehole_runs, serve


def fit_alone(data: Data) -> Work:
    module = runpy.run_path(sys.argv[-1])
    inputs = module["Inputs"]({f"x{k}": module["Uniform"](-1, 1) for k in range(8)})

    def work() -> Work:
        fits = [module["fit"](inputs, x, y) for x, y in borehole_runs(data)]
        return lambda: fits[0].predict(data["test"]).value

    return work


serve(fit_alone)
