"""How often the 95% region of a calibration holds the source in examples/contaminant.py."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import bayeschaos as bc

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import contaminant


def trial(runs: int, seed: int) -> list[bool]:
    """Each has a design, a source and noise of its own."""
    posterior = contaminant.surrogate(runs, seed)
    source = np.random.default_rng([seed, 1]).random(2)
    measured = contaminant.measure(source, seed)
    calibrate = partial(bc.calibrate, noise=contaminant.NOISE, samples=600, seed=seed)
    found = (calibrate(posterior, measured, surrogate_error=honest) for honest in (True, False))
    return [each.credibility(source) <= 0.95 for each in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    seeds = range(parser.parse_args().trials)
    with ProcessPoolExecutor() as pool:
        for runs in 40, 80, 160:
            ours, plain = np.mean(list(pool.map(partial(trial, runs), seeds)), axis=0)
            print(f"{runs} runs: {ours:.2f}; with a plain surrogate {plain:.2f}", flush=True)


if __name__ == "__main__":
    main()
