"""A field's mean and standard deviation beside a reference, and its time beside one output's.

The folder holds inputs.toml, the runs, and monte_carlo.csv with the columns mean and std.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import bayeschaos as bc
from common import race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    path = parser.parse_args().runs
    inputs, runs = bc.read_inputs(path.with_name("inputs.toml")), pd.read_csv(path)
    reference, y = pd.read_csv(path.with_name("monte_carlo.csv")), runs.drop(columns=list(inputs))
    post, varying = bc.fit(inputs, runs, y), y.nunique().to_numpy() > 1
    for name, estimate in (("mean", post.mean()), ("std", post.std())):
        truth, (low, high) = reference[name].to_numpy(), estimate.interval()
        inside = (low <= truth) & (truth <= high)
        print(
            f"{name}: RMS error {np.sqrt(np.mean((estimate.value - truth) ** 2)):.4f};",
            f"intervals hold {inside.mean():.0%} of outputs,",
            f"{inside[varying].mean():.0%} of the {varying.sum()} that vary",
        )
    one = y[y.std().idxmax()]
    together, alone = race(
        *(lambda seed, y=part: bc.fit(inputs, runs, y, seed=seed) for part in (y, one))
    )
    print(f"the fit takes {together:.2f} s, {together / alone:.1f} times as long as one output's")


if __name__ == "__main__":
    main()
