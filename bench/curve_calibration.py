"""How often a calibration against a curve of 200 positions holds the truth, and its time."""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import bayeschaos as bc
from common import Array

INPUTS = bc.Inputs(
    {"mass": bc.Uniform(0.7, 1.3), "drag": bc.Uniform(0.1, 0.4), "kick": bc.Uniform(1, 2)}
)
TIMES = np.linspace(0, 20, 200)
NOISE = 0.02


def swing(x: Array) -> Array:
    """A damped spring after a kick."""
    mass, drag, kick = x.T[:, :, None]
    decay = drag / (2 * mass)
    frequency = np.sqrt(1 / mass - decay**2)
    return kick / (mass * frequency) * np.exp(-decay * TIMES) * np.sin(frequency * TIMES)


def trial(seed: int) -> tuple[float, float]:
    """Each has a design, a truth and noise of its own. The first few take the default samples."""
    x, random = INPUTS.sample(30, seed), np.random.default_rng(seed)
    truth = INPUTS.sample(1000, seed + 1)[random.integers(1000)]
    start = time.process_time()
    posterior = bc.fit(INPUTS, x, swing(x), positions=TIMES, seed=seed, threads=1)
    fitted = time.process_time()
    measured = random.normal(swing(truth[None])[0], NOISE)
    found = bc.calibrate(posterior, measured, noise=NOISE, samples=4000 if seed < 5 else 600)
    return found.credibility(truth), (time.process_time() - fitted) / (fitted - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    with ProcessPoolExecutor() as pool:
        levels, ratios = np.transpose(list(pool.map(trial, range(parser.parse_args().trials))))
    print(
        f"95% regions hold {np.mean(levels <= 0.95):.2f}, and 50% ones {np.mean(levels <= 0.5):.2f}"
    )
    print(f"a calibration takes {np.median(ratios[:5]):.1f} times as long as the fit")


if __name__ == "__main__":
    main()
