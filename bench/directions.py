"""The angle from the leading active direction of a table of runs to a published one."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import bayeschaos as bc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="a CSV table, with inputs.toml beside it")
    parser.add_argument("output")
    parser.add_argument("published", type=float, nargs="+", help="one entry for each input")
    parser.add_argument("--rows", type=int, help="use only the first so many")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    inputs = bc.read_inputs(options.runs.with_name("inputs.toml"))
    table = pd.read_csv(options.runs, nrows=options.rows)
    published = options.published / np.linalg.norm(options.published)
    for name, prior in ("default", None), ("ridge", bc.Ridge(1)):
        angles, reach = [], []
        for seed in range(options.seeds):
            posterior = bc.fit(inputs, table, table[options.output], prior=prior, seed=seed)
            found = posterior.active_directions(1)
            angles.append(np.degrees(np.arccos(abs(found.directions.value[0] @ published))))
            reach.append(found.angles.interval()[1][0])
        print(
            f"{name} fit: {min(angles):.2f} to {max(angles):.2f} degrees from the published "
            f"direction; its own 95% bound is {np.median(reach):.1f}"
        )


if __name__ == "__main__":
    main()
