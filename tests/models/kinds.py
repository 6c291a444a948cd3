"""A saved model of every kind of fit, with the statistics that its release gave.

Run this with a release, naming a new folder. Never replace a file: users have such files.
"""

import json
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np

import bayeschaos as bc

CUBE = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Uniform(-1, 1), "c": bc.Uniform(0, 2)})
MIXED = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Normal(0, 1), "c": bc.LogUniform(1, 2)})


def smooth(x):
    return np.sin(2 * x[:, 0]) + 0.5 * np.cosh(x[:, 1]) + np.sin(x[:, 0] * x[:, 2]) - 0.5


def slopes(x):
    a, b, c = x.T
    return np.column_stack(
        [2 * np.cos(2 * a) + c * np.cos(a * c), 0.5 * np.sinh(b), a * np.cos(a * c)]
    )


def fitted(function, runs=20, inputs=CUBE, **options):
    x = inputs.sample(runs)
    return bc.fit(inputs, x, function(x), **options)


def scatter(x):
    return np.random.default_rng(0).normal(size=len(x))


def two_sums(x):
    return np.sin(0.7 * x.sum(1)) * np.cos(x @ np.linspace(-1.2, 1.2, 6))


def default_forms():
    yield "smooth", fitted(smooth)
    yield "constant", fitted(lambda x: np.full(len(x), 101.3), 6)
    yield "failed-runs", fitted(lambda x: np.where(x[:, 0] < 0.1, np.nan, smooth(x)))
    yield "logarithm", fitted(lambda x: np.exp(2 * x[:, 0] + x[:, 1] * x[:, 2]), 25)
    yield "shifted-logarithm", fitted(lambda x: np.exp(3 * smooth(x)) - 20, 25)
    yield "negative-power", fitted(lambda x: -((0.2 + smooth(x)) ** 4), 25)
    yield "untransformed", fitted(lambda x: np.exp(2 * smooth(x)), transform=False)
    yield "one-direction", fitted(lambda x: np.sin(x @ [3, 2, 1]), 35)
    yield "two-directions", fitted(two_sums, 60, bc.Inputs(dict.fromkeys("abcdef", CUBE["b"])))
    yield "few-terms", fitted(lambda x: x[:, 0] * x[:, 1] ** 3 + x[:, 2])
    yield "diverged-run", fitted(lambda x: smooth(x) + 1000 * (np.arange(len(x)) == 7), 30)
    yield "level-tail", fitted(lambda x: np.tanh(3 * x[:, 1]) + x[:, 0] ** 2, 40, MIXED)
    yield "kink", fitted(lambda x: abs(x[:, 0] - 0.6) + 0.3 * np.sin(x[:, 1]), 40)
    yield "correlated", fitted(smooth, 20, bc.Inputs(MIXED, {("a", "b"): 0.5}))
    yield "many-runs", fitted(lambda x: smooth(x) + 0.01 * scatter(x), 3200, noise="learn")
    x = CUBE.sample(2, seed=5)
    yield "updated", fitted(smooth).update(x, smooth(x), refit=False)


def noises_and_bases():
    yield "known-noise", fitted(lambda x: smooth(x) + 0.05 * scatter(x), noise=0.05)
    yield (
        "varying-noise",
        fitted(lambda x: smooth(x) + x[:, 0] ** 2 * scatter(x), 90, noise="learn"),
    )
    x = np.tile(CUBE.sample(12), (3, 1))
    yield "repeats", bc.fit(CUBE, x, smooth(x) + 0.05 * scatter(x))
    yield "degree", fitted(smooth, degree=3)
    yield "sparse-prior", fitted(smooth, degree=5, prior=bc.SparsePrior())
    yield "gaussian-prior", fitted(smooth, degree=2, prior=bc.GaussianPrior(), noise=0.05)


def many_outputs():
    def curve(x):
        return np.sin(np.outer(smooth(x), np.linspace(0.5, 1.5, 18)))

    yield "two-outputs", fitted(lambda x: {"u": smooth(x), "v": np.exp(2 * smooth(x))})
    yield "field", fitted(curve)
    yield "noisy-field", fitted(lambda x: curve(x) + 0.02 * scatter(x)[:, None], noise="learn")
    x, few = CUBE.sample(20), CUBE.sample(6, seed=1)
    runs = bc.stack(CUBE, {"u": (x, smooth(x)), "v": (few, 2 * smooth(few) + few[:, 1])})
    yield "coregional", bc.fit(CUBE, *runs, coregional=True)


def fusions():
    yield "gradients", fitted(smooth, 8, gradients=slopes(CUBE.sample(8)))
    known = [bc.observe.mean(1.219, std=0.01), bc.observe.derivative([0, 0, 0], "a", 2)]
    yield "observations", fitted(smooth, 10, observations=known)
    decay = bc.observe.equation(np.linspace(0, 1, 12), {"x": 1, (): 2})
    line = {"x": bc.Uniform(0, 1)}
    yield "equation", bc.fit(line, observations=[decay, bc.observe.value(0.0, 1.0)])
    low = fitted(lambda x: 0.8 * smooth(x) - 0.2 * x[:, 2], 25)
    yield "cheaper", (middle := fitted(smooth, 10, prior=low))
    yield "three-levels", fitted(lambda x: 1.1 * smooth(x) + 0.1 * x[:, 1], 6, prior=middle)
    warped = fitted(lambda x: np.exp(2 * smooth(x)), 25)
    yield "warped-cheaper", fitted(lambda x: 2 * np.exp(2.1 * smooth(x)), 10, prior=warped)
    yield "pooled", fitted(smooth, 6, prior=bc.Cheaper(middle, scale=1, discrepancy=False))
    along = fitted(lambda t: np.sin(t[:, 0]), 10, bc.Inputs({"t": bc.Uniform(-1, 4)}))
    subspace = bc.Cheaper(along, subspace=[1, 1, 1])
    yield "subspace", fitted(lambda x: np.sin(x.sum(1)) + 0.1 * x[:, 0], 10, prior=subspace)
    yield "prior-mean", fitted(smooth, 10, prior=bc.PriorMean(lambda x: np.sin(2 * x[:, 0])))
    yield "squared-exponential", fitted(smooth, prior=bc.SquaredExponential())
    for nu in 0.5, 1.5, 2.5:
        yield f"matern-{2 * nu:.0f}-halves", fitted(smooth, prior=bc.Matern(nu))
    yield "periodic", fitted(smooth, prior=bc.Periodic({"a": np.pi}))
    for name, ridge in ("given-ridge", bc.Ridge([[0.6, 0.8, 0]])), ("learned-ridge", bc.Ridge(1)):
        yield name, fitted(lambda x: np.sin(1.2 * x[:, 0] + 0.8 * x[:, 1]), prior=ridge)


def statistics(post, points):
    """The runs and the mean, which must stay as they are; and estimates with their intervals."""
    asked = {
        "mean": post.mean(),
        "variance": post.variance(),
        "total indices": post.sobol().total,
        "quantiles": post.quantile([0.1, 0.9]),
        "predictions": post.predict(points),
    }
    estimates = {key: [each.value, *each.interval()] for key, each in asked.items()}
    exact = {"points": points, "values": post(points), "X": post.X[:40], "y": post.y[:40]}
    return {
        "runs": len(post.X),
        "exact": {key: values.tolist() for key, values in exact.items()},
        "estimates": {key: np.array(values).tolist() for key, values in estimates.items()},
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", bc.FailedRunsWarning)
    (folder := Path(sys.argv[1])).mkdir()
    for kinds in default_forms, noises_and_bases, many_outputs, fusions:
        for name, post in kinds():
            post.save(folder / f"{name}.bcm")
            found = statistics(post, post.inputs.sample(4, seed=99))
            (folder / f"{name}.json").write_text(json.dumps(found) + "\n")
            if name in ("logarithm", "cheaper", "field"):
                (folder / f"{name}.pickle").write_bytes(pickle.dumps(post))
