"""Shapes of output that the default fit has a part for, and true knowledge that may be added."""

import itertools
from functools import cache

import numpy as np
from scipy.stats import qmc

import bayeschaos as bc
from simulators import alike, holds

INPUTS = alike(bc.Uniform(-1, 1), 5)
RUNS = 45
POINTS = INPUTS.sample(300, seed=999)
WEIGHTS = np.array([1.1, -0.9, 0.8, 0.6, -0.5])


def smooth(x):
    return np.sin(1.5 * x[:, 0]) + 0.5 * x[:, 1] ** 2 + 0.3 * x[:, 2] * np.cos(x[:, 3])


SHAPES = {
    "ridge": lambda x: np.sin(x @ WEIGHTS + 0.4),
    "exponential": lambda x: np.exp(x @ WEIGHTS + 0.5 * x[:, 0] * x[:, 1]),
    "few terms": lambda x: x[:, 0] * x[:, 1] * x[:, 2] + x[:, 3] ** 2 * x[:, 4] + 0.5 * x[:, 1],
    "diverged": smooth,
    "kink": lambda x: abs(x[:, 0] - 0.3) + 0.5 * x[:, 1] * x[:, 2] + 0.2 * x[:, 3],
    "peak": lambda x: np.exp(-3 * (x[:, 0] - 0.2) ** 2 - 2 * x[:, 1] ** 2) + 0.2 * x[:, 2],
}
ADDITIONS = "mean", "gradients", "noise", "cheaper", "multiples"
COMBINATIONS = [*itertools.combinations(ADDITIONS, 1), *itertools.combinations(ADDITIONS, 2)]


@cache
def true_mean(shape):
    """With a bound on its own error."""
    means = [SHAPES[shape](2 * qmc.Sobol(5, seed=k).random(2**17) - 1).mean() for k in range(4)]
    return np.mean(means), np.std(means)


def gradients_of(function, x):
    return np.column_stack([(function(x + h) - function(x - h)) / 2e-6 for h in 1e-6 * np.eye(5)])


def fit_with(shape, additions, seed, multiples=20):
    function, x = SHAPES[shape], INPUTS.sample(RUNS, seed)
    factors = np.arange(1.0, 1 + (multiples if "multiples" in additions else 1))
    y = function(x) + 1000 * (np.arange(RUNS) == 7) * (shape == "diverged")
    options = {}
    if "mean" in additions:
        mean, error = true_mean(shape)
        options["observations"] = [bc.observe.mean(mean, std=error, output=0)]
    if "gradients" in additions:
        options["gradients"] = factors[:, None] * gradients_of(function, x)[:, None, :]
        # A third of them make a pair far quicker to test.
        if len(additions) > 1:
            options["gradients"][RUNS // 3 :] = np.nan
    if "noise" in additions:
        options["noise"] = 1e-9
    if "cheaper" in additions:
        many = INPUTS.sample(60, seed + 100)
        cheap = 0.8 * function(many) + 0.1 * many[:, 4] + 0.2
        options["prior"] = bc.fit(INPUTS, many, np.outer(cheap, factors), seed=seed)
    return bc.fit(INPUTS, x, np.outer(y, factors), seed=seed, **options)


def score(post, shape):
    """Of the first output: the error over its spread, and the shares inside two intervals."""
    found, truth = post.predict(POINTS)[:, 0], SHAPES[shape](POINTS)
    error = np.sqrt(np.mean((found.value - truth) ** 2)) / truth.std()
    return error, holds(found, truth).mean(), holds(found, truth, 0.5).mean()
