"""Five cheap runs and one costly run of a cubic, after Seshadri, Duncan and Scillitoe."""

import numpy as np
from numpy.typing import NDArray

import bayeschaos as bc

INPUTS = bc.Inputs({"x": bc.Uniform(-1, 1)})


def cheap(x: NDArray[np.float64]) -> NDArray[np.float64]:
    return 2 * x**3 - x


def costly(x: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1.1 * cheap(x) + 0.3 + 0.1 * x


def main() -> dict[str, bc.Posterior]:
    five, one = np.linspace(-1, 1, 5), np.array([0.3])
    low = bc.fit(INPUTS, five, cheap(five), degree=3, prior=bc.GaussianPrior(0, 1), noise=0.2)
    priors = {"the paper's chain": bc.Cheaper(low, discrepancy=False), "the default": low}
    fits = {name: bc.fit(INPUTS, one, costly(one), prior=prior) for name, prior in priors.items()}
    grid = np.linspace(-1, 1, 5)
    for name, fit in fits.items():
        print(f"\nWith {name}\n     x  costly  95% interval")
        for row in zip(grid, costly(grid), *fit.predict(grid).interval(), strict=True):
            print("{:6.2f}{:8.2f}{:8.2f} to {:.2f}".format(*row))
    return fits


if __name__ == "__main__":
    main()
