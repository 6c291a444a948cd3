"""Models of every kind, for the tests of what takes a model elsewhere."""

import warnings
from functools import cache
from pathlib import Path

import numpy as np
from scipy import stats

import bayeschaos as bc

SAVED = Path(__file__).parents[1] / "models"
SQUARE = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Uniform(0, 1)})


def _categories():
    inputs = bc.Inputs(
        {"m": bc.Categorical(["s", "b", "z", "t"]), "n": bc.Integer(2, 6), "a": bc.Uniform(0, 1)}
    )
    x = inputs._sample(30)
    return bc.fit(
        inputs, x, np.array([3, 1, 2, 1.1])[x[:, 0].astype(int)] * np.sin(x[:, 1] * x[:, 2])
    )


def _heavy_tails():
    inputs = bc.Inputs({"a": stats.t(3), "b": stats.pareto(4), "c": bc.LogNormal(mu=0, sigma=1)})
    x = inputs.sample(25)
    return bc.fit(inputs, x, np.arctan(x[:, 0]) + np.log(x[:, 1]) * np.sqrt(x[:, 2]))


def _gradients():
    inputs = bc.Inputs({f"x{i}": bc.Normal(0, 1) for i in range(10)})
    x, w = inputs.sample(10), np.geomspace(0.6, 0.03, 10)
    y = np.exp(np.sin(x @ w)) + abs(x[:, 1])
    slopes = (np.exp(np.sin(x @ w)) * np.cos(x @ w))[:, None] * w
    slopes[:, 1] += np.sign(x[:, 1])
    return bc.fit(inputs, x, y, gradients=slopes)


def _observed():
    x = SQUARE.sample(20)
    known = [bc.observe.integral({"a": (0, 1)}, 0.46, std=0.01)]
    return bc.fit(SQUARE, x, abs(x[:, 0] - 0.4) + 0.4 * x[:, 1], observations=known)


def _warped():
    x = SQUARE.sample(25)
    return bc.fit(SQUARE, x, np.exp(9 * np.sin(2 * x[:, 0] + x[:, 1] ** 2) + np.cos(7 * x[:, 1])))


def _random():
    x = SQUARE.sample(15).repeat(3, axis=0)
    return bc.fit(SQUARE, x, x.sum(1) + 0.2 * np.random.default_rng(0).normal(size=45))


def _many_runs():
    x = SQUARE.sample(1500)
    y = np.sin(3 * x[:, 0]) * x[:, 1] + 0.05 * np.random.default_rng(0).normal(size=1500)
    return bc.fit(SQUARE, x, y, noise=0.05, degree=5)


def _long_curve():
    x, times = SQUARE.sample(14), np.linspace(0, 1, 3000)
    return bc.fit(SQUARE, x, np.sin(3 * x[:, :1] + times * x[:, 1:]), positions=times)


_FITTED = {
    "categories": _categories,
    "heavy_tails": _heavy_tails,
    "gradients": _gradients,
    "observed": _observed,
    "warped": _warped,
    "random": _random,
    "many_runs": _many_runs,
    "long_curve": _long_curve,
    "under": lambda: model("warped").under({"a": bc.Uniform(0.2, 0.5)}),
    "selected": lambda: model("v3-curves")["front"],
}
KINDS = [*_FITTED, *sorted(path.stem for path in SAVED.glob("v3-*.bcm")), "v1-field", "v2-levels"]


@cache
def model(kind):
    with warnings.catch_warnings(action="ignore", category=bc.FailedRunsWarning):
        return _FITTED[kind]() if kind in _FITTED else bc.load(SAVED / f"{kind}.bcm")
