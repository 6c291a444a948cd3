"""The ground-state line of a model binary alloy, from a few of its structures.

A structure is a repeating chain of A and B atoms, and its energy costs the cube of its length to
compute. Each step runs the structure that is expected to lower the convex hull most for its cost.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

import bayeschaos as bc

Array = NDArray[np.float64]
INPUTS = bc.Inputs({"share": bc.Uniform(0, 1)} | {f"pair{k}": bc.Uniform(-1, 1) for k in (1, 2, 3)})


def structures() -> tuple[Array, Array]:
    """Each one's share of B and its correlations at three distances; and its cost."""
    costs: dict[tuple[float, ...], float] = {}
    for length in range(1, 11):
        for chain in map(np.array, product((-1, 1), repeat=length)):
            pairs = (np.mean(chain * np.roll(chain, k)) for k in (1, 2, 3))
            costs.setdefault(tuple(np.round([np.mean(chain > 0), *pairs], 12)), length**3)
    return np.array(list(costs)), np.array(list(costs.values()))


def formation_energy(x: Array) -> Array:
    share, (first, second, third) = x[:, 0], (x[:, 1:] - 1).T
    strain = 0.25 * share * (1 - share) * np.sin(5 * share + first)
    return 0.3 * first + 0.14 * second * (1 + 0.4 * share) + 0.04 * third + strain


def lower_hull(shares: Array, energies: Array, at: Array) -> Array:
    corners: list[Array] = []
    for point in np.array(sorted(zip(shares, energies, strict=True))):
        if corners and point[0] == corners[-1][0]:
            continue
        while (
            len(corners) > 1
            and np.linalg.det([corners[-1] - corners[-2], point - corners[-2]]) <= 0
        ):
            corners.pop()
        corners.append(point)
    return np.interp(at, *np.transpose(corners))


def main() -> tuple[float, float]:
    x, costs = structures()
    shares = x[:, 0]
    done = list(np.argsort(costs, kind="stable")[:6])
    for _ in range(14):
        posterior = bc.fit(INPUTS, x[done], formation_energy(x[done]))
        hull = lower_hull(shares[done], posterior.y, shares)
        found = posterior.predict(x)
        worth = bc.expected_improvement(found.value, found.std, hull, log=True) - np.log(costs)
        worth[done] = -np.inf
        done.append(np.argmax(worth))

    posterior = bc.fit(INPUTS, x[done], formation_energy(x[done]))
    grid = np.linspace(0, 1, 11)
    line = posterior.statistic(lambda f: lower_hull(shares, f(x), grid), draws=200)
    truth = lower_hull(shares, formation_energy(x), grid)
    spent = costs[done].sum() / costs.sum()
    print(f"{len(done)} of {len(x)} structures, for {spent:.1%} of their cost")
    print(" share   true line   95% interval")
    for row in zip(grid, truth, *line.interval(), strict=True):
        print("{:6.1f}{:12.4f}{:10.4f} to {:.4f}".format(*row))
    return abs(lower_hull(shares[done], posterior.y, grid) - truth).max(), spent


if __name__ == "__main__":
    main()
