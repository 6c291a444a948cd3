"""Curves whose features move with the inputs."""

import numpy as np

import bayeschaos as bc

TIMES = np.linspace(0, 1, 80)
INPUTS = bc.Inputs({"at": bc.Uniform(0.3, 0.7), "height": bc.Uniform(0.8, 1.2)})
X, POINTS = INPUTS.sample(24), INPUTS.sample(200, seed=1)


def pulse(x, t=TIMES):
    return x[:, 1:] * np.exp(-(((t - x[:, :1]) / 0.06) ** 2))


def front(x, t=TIMES):
    return 300 + 900 * x[:, 1:] * (1 + np.tanh((t - x[:, :1]) / 0.01))


def ringing(x, t=TIMES):
    return x[:, 1:] * np.exp(-2 * t) * np.sin(50 * x[:, :1] * t)


def parting(x, t=TIMES):
    left, right = (np.exp(-(((t - 0.5 - side * x[:, :1] / 2) / 0.04) ** 2)) for side in (-1, 1))
    return left + x[:, 1:] * right


def error(post, function, t=TIMES):
    """Over all cells, as a share of the spread of the whole curve."""
    misses = post(POINTS) - function(POINTS, t)
    return np.sqrt(np.mean(misses**2) / function(POINTS).var(0).mean())


def exact(function, nodes=60):
    """The mean, the variance, and the first input's first-order variance, by quadrature."""
    points, weights = np.polynomial.legendre.leggauss(nodes)
    grid = np.meshgrid(0.5 + 0.2 * points, 1 + 0.2 * points, indexing="ij")
    y = function(np.reshape(grid, (2, -1)).T).reshape(nodes, nodes, -1)
    given_at = np.average(y, 1, weights)
    mean = np.average(given_at, 0, weights)
    variance = np.average(np.average((y - mean) ** 2, 1, weights), 0, weights)
    return mean, variance, np.average((given_at - mean) ** 2, 0, weights)
