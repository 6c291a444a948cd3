"""How hot does a chip under a finned heat sink run, and which uncertain input decides it?

The simulator here is cheap, so the answer from 40 runs can be checked against a fine grid.
In heat_sink/, runs.csv is from it, coarse.csv from it with two cells, and measured.csv is made up.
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

    nodes, weights = bc.quadrature.tensor(inputs, 6)
    mean = weights @ chip_temperature(nodes)
    variance = weights @ (chip_temperature(nodes) - mean) ** 2
    print(f"\nFrom a grid of {len(nodes):,} runs: mean {mean:.4f}, variance {variance:.3f}")


if __name__ == "__main__":
    main()
