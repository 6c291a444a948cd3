"""The turbine set-up of Seshadri, Duncan and Scillitoe: two inputs, 16 runs, noise of 0.01.

Their flow solver is not public, so the loss here is a STAND-IN function, not a turbine's.
"""

import numpy as np
from numpy.typing import NDArray

import bayeschaos as bc

INPUTS = bc.Inputs({"viscosity_ratio": bc.Uniform(1, 100), "turbulence": bc.Normal(10, 5)})


def stand_in_loss(x: NDArray[np.float64]) -> NDArray[np.float64]:
    ratio, turbulence = x.T
    return 0.3 + 0.1 * np.sqrt(ratio / 100 + 0.2) + 0.004 * turbulence * (1 + ratio / 150)


def main() -> list[bc.Posterior]:
    runs, _ = bc.quadrature.tensor(INPUTS, 4)
    loss = {"stand-in loss": stand_in_loss(runs) + np.random.default_rng(0).normal(0, 0.01, 16)}
    cubics = bc.Terms.tensor([3, 3])
    paper = bc.fit(INPUTS, runs, loss, noise=0.01, terms=cubics, prior=bc.GaussianPrior(0, 1))
    default = bc.fit(INPUTS, runs, loss, noise=0.01)
    print(f"With the paper's unit prior\n\n{paper}\n\nWith the default prior\n\n{default}")
    return [paper, default]


if __name__ == "__main__":
    main()
