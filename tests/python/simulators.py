"""Test functions whose statistics are known."""

import numpy as np

import bayeschaos as bc

ISHIGAMI_VARIANCE = 13.8445879407
ISHIGAMI_FIRST = np.array([0.3139051911, 0.4424111448, 0])
ISHIGAMI_TOTAL = np.array([0.5575888552, 0.4424111448, 0.2436836641])


def alike(law, count):
    return bc.Inputs({f"x{k}": law for k in range(count)})


def ishigami(x):
    return np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2


def smooth(x):
    return np.exp(0.8 * x[:, 0]) * (1 + 0.5 * x[:, 1]) + np.sin(2 * x[:, -1])


def fitted(function, inputs, runs, seed=0, **options):
    x = inputs.sample(runs, seed=seed)
    return bc.fit(inputs, x, function(x), seed=seed, **options)


def holds(estimate, truth, level=0.95):
    low, high = estimate.interval(level)
    return (low <= truth) & (truth <= high)


def width(estimate):
    low, high = estimate.interval()
    return high - low


def on_grid(function, inputs, nodes=24):
    """The mean, variance, and first and total indices of U(-1, 1) inputs, by tensor quadrature."""
    points, weights = np.polynomial.legendre.leggauss(nodes)
    grid = np.stack(np.meshgrid(*[points] * inputs, indexing="ij"), axis=-1)
    values = function(grid.reshape(-1, inputs)).reshape(grid.shape[:-1])

    def average(array, axes):
        for axis in sorted(axes, reverse=True):
            array = np.average(array, axis=axis, weights=weights)
        return array

    def explained(kept):
        conditional = average(values, set(range(inputs)) - kept)
        return average((conditional - mean) ** 2, range(len(kept)))

    everything = set(range(inputs))
    mean = average(values, everything)
    variance = explained(everything)
    first = np.array([explained({k}) for k in range(inputs)]) / variance
    total = 1 - np.array([explained(everything - {k}) for k in range(inputs)]) / variance
    return mean, variance, first, total


def smooth_gradient(x):
    """For three inputs."""
    grow = np.exp(0.8 * x[:, 0])
    return np.column_stack([0.8 * grow * (1 + 0.5 * x[:, 1]), 0.5 * grow, 2 * np.cos(2 * x[:, 2])])


def scored(post, function):
    """The error on new points over the output's spread, and the share inside their intervals."""
    x = post.inputs.sample(300, seed=999)
    found, truth = post.predict(x), function(x)
    return np.sqrt(np.mean((found.value - truth) ** 2)) / truth.std(), holds(found, truth).mean()
