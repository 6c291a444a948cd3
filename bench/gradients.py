"""Runs with gradients against three times as many without, on a table with columns dA/dB."""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd

import bayeschaos as bc
from common import geometric_mean, score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="a CSV table, with inputs.toml beside it")
    parser.add_argument("output")
    parser.add_argument("--size", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    inputs = bc.read_inputs(options.runs.with_name("inputs.toml"))
    table = pd.read_csv(options.runs).drop_duplicates(list(inputs))
    size, output = options.size, options.output
    results, seconds = [], []
    for seed in range(options.seeds):
        shuffled = table.sample(frac=1, random_state=seed)
        few, many, test = shuffled[:size], shuffled[: 3 * size], shuffled[3 * size :][:400]
        start = time.perf_counter()
        fits = [bc.fit(inputs, few, few[output], gradients=few, seed=seed)]
        seconds.append(time.perf_counter() - start)
        fits += [bc.fit(inputs, runs, runs[output], seed=seed) for runs in (few, many)]
        results.append([score(fit, test, test[output].to_numpy()) for fit in fits])
    errors, coverages = np.transpose(results)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{output}: error with gradients over {size} runs without "
        f"{geometric_mean(errors[0] / errors[1]):.2f}, over {3 * size} without "
        f"{geometric_mean(errors[0] / errors[2]):.2f}; coverage {coverages[0].mean():.2f}; "
        f"{np.median(seconds):.1f} s a fit, {peak:.0f} MB at most"
    )


if __name__ == "__main__":
    main()
