"""How hot does a chip under a finned heat sink run, and which uncertain input decides it?

The simulator here is cheap, so the answer from 40 runs can be checked against 400,000.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import bayeschaos as bc

FINS, HEIGHT, LENGTH, CELLS = 16, 0.04, 0.08, 40


def chip_temperature(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """Finite volumes along one fin, folded from the tip to the base as a ladder of resistances."""
    power, air_speed, ambient, contact, conductivity, thickness = x.T
    transfer = 3.9 * np.sqrt(air_speed / LENGTH)  # laminar flow of air along a plate
    to_air = transfer * 2 * LENGTH * HEIGHT / CELLS
    along = HEIGHT / CELLS / (conductivity * LENGTH * thickness * 1e-3)
    conductance = to_air
    for _ in range(CELLS - 1):
        conductance = to_air + 1 / (along + 1 / conductance)
    return ambient + power * (contact + (along / 2 + 1 / conductance) / FINS)


def main() -> None:
    inputs = bc.read_inputs(Path(__file__).with_suffix("") / "inputs.toml")
    runs = inputs.sample(40, seed=0)
    posterior = bc.fit(inputs, runs, {"temperature": chip_temperature(runs)})
    print(posterior)

    reference = chip_temperature(inputs.sample(400_000, seed=1))
    error = 2 * np.std((reference - reference.mean()) ** 2) / np.sqrt(len(reference))
    print(f"\nFrom 400,000 runs: mean {reference.mean():.3f}", end=", ")
    print(f"variance {reference.var():.1f} (within {error:.1f})")


if __name__ == "__main__":
    main()
