"""The default prior's 95% intervals, over many designs."""

import numpy as np
import pytest

import bayeschaos as bc
from simulators import alike, holds, on_grid, smooth

INPUTS = alike(bc.Uniform(-1, 1), 3)
POINTS = np.random.default_rng(0).uniform(-1, 1, (300, 3))
SEEDS = range(25)


def kinked(x):
    return abs(x[:, 0] - 0.3) + 0.5 * x[:, 1] * x[:, 2] + 0.4 * x[:, 1]


def rational(x):
    return (2 + x[:, 0]) / (2.5 + x[:, 1] + 0.5 * x[:, 2] ** 2)


@pytest.mark.parametrize(
    ("function", "runs", "scatter", "options"),
    [
        (smooth, 10, 0, {}),
        (smooth, 25, 0, {}),
        (rational, 20, 0, {}),
        (kinked, 30, 0, {}),
        (smooth, 30, 0, {"degree": 2}),
        (smooth, 30, 0.1, {"noise": 0.1}),
        (smooth, 40, 0.1, {"noise": "learn"}),
    ],
)
def test_intervals_hold_and_are_not_padded(function, runs, scatter, options):
    mean, variance, first, total = on_grid(function, 3, nodes=100)
    hits, ratios = [], []
    for seed in SEEDS:
        x = INPUTS.sample(runs, seed=seed)
        y = function(x) + scatter * np.random.default_rng(seed).standard_normal(runs)
        post = bc.fit(INPUTS, x, y, seed=seed, **options)
        prediction, sobol = post.predict(POINTS), post.sobol()
        hits.append(
            [
                holds(prediction, function(POINTS)).mean(),
                holds(post.mean(), mean),
                holds(post.variance(), variance),
                holds(sobol.first, first.round(12)).mean(),
                holds(sobol.total, total.round(12)).mean(),
            ]
        )
        ratios.append(
            np.linalg.norm(prediction.std) / np.linalg.norm(prediction.value - function(POINTS))
        )
    # A true rate of 95% falls below 21 of 25 once in 140 times.
    assert (np.mean(hits, 0) >= 0.84).all(), np.mean(hits, 0)
    assert np.mean(hits) >= 0.9
    assert np.median(ratios) < 3.5
