"""Where was a contaminant spilled? From six sensors at three times, and a few runs of a solver.

The solver here is cheap, so the true posterior can stand beside the calibrated ones.
"""

import numpy as np
from numpy.typing import NDArray

import bayeschaos as bc

Array = NDArray[np.float64]
INPUTS = bc.Inputs({"east": bc.Uniform(0, 1), "north": bc.Uniform(0, 1)})
CELLS, WIDTH, NOISE = 40, 0.05, 0.02
CENTRES = (np.arange(CELLS) + 0.5) / CELLS
SENSORS = np.array([[4, 6], [20, 3], [35, 8], [5, 33], [21, 36], [34, 31]])
TIMES = (0.002, 0.006, 0.02)


def concentrations(source: Array) -> Array:
    """(runs, 18) Diffusion in a closed square, by finite volumes with exact steps in time."""
    flux = np.diff(np.eye(CELLS), axis=0) * CELLS
    rates, modes = np.linalg.eigh(flux.T @ flux)
    spills = np.exp(-(((source[..., None] - CENTRES) / WIDTH) ** 2) / 2)
    spills /= spills.mean(axis=-1, keepdims=True)
    readings = []
    for time in TIMES:
        east, north = np.moveaxis(spills @ modes * np.exp(-rates * time) @ modes.T, 1, 0)
        readings.append(east[:, SENSORS[:, 0]] * north[:, SENSORS[:, 1]])
    return np.hstack(readings)


def measure(source: Array, seed: int) -> Array:
    return np.random.default_rng(seed).normal(concentrations(source[None])[0], NOISE)


def surrogate(runs: int, seed: int = 0) -> bc.Posterior:
    x = INPUTS.sample(runs, seed)
    return bc.fit(INPUTS, x, concentrations(x), seed=seed)


def true_posterior(measured: Array, near: Array) -> tuple[Array, Array]:
    """Its mean and standard deviation, on a fine grid."""
    steps = np.linspace(-0.03, 0.03, 121)
    grid = near + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    misfits = (((concentrations(grid) - measured) / NOISE) ** 2).sum(axis=1)
    weights = np.exp((misfits.min() - misfits) / 2)
    mean = np.average(grid, axis=0, weights=weights)
    return mean, np.sqrt(np.average((grid - mean) ** 2, axis=0, weights=weights))


def main() -> dict[tuple[int, bool], float]:
    source = np.array([0.37, 0.62])
    measured = measure(source, seed=0)
    row = "{:34}{:.4f} +- {:.4f}   {:.4f} +- {:.4f}".format
    print(f"The source is at {source}.\n{'':34}{'east':19}north")
    print(row("the true posterior", *np.ravel(true_posterior(measured, source), "F")))
    levels = {}
    for runs in 40, 80, 160:
        posterior = surrogate(runs)
        for honest, name in (True, "error integrated out"), (False, "a plain surrogate"):
            found = bc.calibrate(
                posterior, measured, noise=NOISE, surrogate_error=honest, samples=1000
            )
            levels[runs, honest] = found.credibility(source)
            verdict = "inside" if levels[runs, honest] <= 0.95 else "OUTSIDE"
            numbers = np.ravel([found.x.value, found.x.std], "F")
            print(row(f"{runs} runs, {name}", *numbers), f"  {verdict} its 95% region")
    return levels


if __name__ == "__main__":
    main()
