"""The models whose saved files are kept here, and what each answered when it was saved.

Run this to add the files of a new format version. Never replace a file: users have such files.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats

import bayeschaos as bc


def models():
    laws = {
        "uniform": bc.Uniform(0, 1),
        "log_uniform": bc.LogUniform(1, 3),
        "normal": bc.Normal(0, 0.5),
        "log_normal": bc.LogNormal(mean=1, std=0.2),
        "discrete": bc.Discrete([0, 1, 3], [0.5, 0.3, 0.2]),
        "heavy_discrete": bc.Truncated(stats.zipf(3), upper=20),
        "empirical": bc.Empirical([0.1, 0.4, 0.5, 0.9, 1.3]),
        "density": stats.truncnorm(-1, 2),
        "heavy_density": bc.Truncated(stats.t(30), lower=0),
        "fixed": 2,
    }
    inputs = bc.Inputs(laws, correlation={("uniform", "normal"): 0.4})
    x = inputs.sample(24)
    y = x.sum(1) + 0.1 * np.random.default_rng(0).standard_normal(24)
    y[5] = np.nan
    yield "laws", bc.fit(inputs, np.r_[x, x[:2]], np.r_[y, y[:2] + 0.1], noise="learn", seed=7)

    inputs = bc.Inputs({"a": bc.Uniform(-1, 1), "b": bc.Normal(0, 1)})
    x = inputs.sample(12)
    y = np.exp(x[:, 0]) + x[:, 1]
    prior = bc.GaussianPrior(0.5, covariance=np.eye(6) + 0.2)
    yield (
        "plain",
        bc.fit(
            inputs, x, {"lift": y, "drag": y**2}, degree=2, prior=prior, noise=0.1 + 0.05 * x[:, 0]
        ),
    )
    yield "sparse", bc.fit(inputs, x, y, degree=4, prior=bc.SparsePrior())
    yield (
        "field",
        bc.fit(inputs, x, np.outer(y, range(20)) + np.outer(x[:, 0] ** 2, np.arange(20) ** 2 / 20)),
    )


def fused_models():
    inputs = bc.Inputs({"a": bc.Uniform(-1, 1), "b": bc.Normal(0, 1)})
    x = inputs.sample(14)
    y = np.exp(np.sin(2 * x[:, 0]) + x[:, 1])
    low = bc.fit(inputs, x, y)
    yield "levels", bc.fit(inputs, x[:7], 2 * y[:7] + x[:7, 0], prior=low)
    known = [bc.observe.integral({"a": (0, 1)}, 0.5, std=0.1, output="u")]
    both = {"u": x.sum(1), "v": np.where(x[:, 0] > -0.5, np.sin(x.sum(1)), np.nan)}
    slopes = np.stack([np.ones_like(x), np.nan * x], axis=1)
    options = {"gradients": slopes, "observations": known, "coregional": True, "degree": 4}
    yield "joint", bc.fit(inputs, x, both, prior=bc.Periodic({"a": 7}), **options)
    yield "ridge", bc.fit(inputs, x, np.sin(x.sum(1)) + 0.01 * y, prior=bc.Ridge(1))


def chosen_forms():
    """Forms that the default fit may choose."""
    inputs = bc.Inputs({"a": bc.Uniform(-1, 1), "b": bc.Normal(0, 1), "c": bc.Uniform(0, 2)})
    x = inputs.sample(26)
    stray = 50 * (np.arange(26) == 9)
    outputs = {"along": np.tanh(x.sum(1) - 1), "few": x[:, 0] * x[:, 1] ** 2 + x[:, 2] + stray}
    yield "forms", bc.fit(inputs, x, outputs)


def rough_models():
    inputs = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Uniform(0, 1)})
    x = inputs.sample(20)
    a, b = x.T
    y = {"step": (a > 0.6) + b, "floor": np.maximum(a - b, 0), "angle": (350 + 40 * a) % 360}
    y["level"] = np.tanh(8 * (a - b))
    yield "rough", bc.fit(inputs, x, y, outputs={"angle": bc.Output(period=360, unit="deg")})


def curve_models():
    inputs = bc.Inputs({"a": bc.Uniform(0.3, 0.7), "b": bc.Uniform(1, 2)})
    x, times = inputs.sample(12), np.linspace(0, 1, 20)
    a, b = x.T[:, :, None]
    y = {
        "front": b * np.tanh((times - a) / 0.05),
        "top": b[:, 0],
        "decay": b * np.exp(-9 * a * times),
    }
    y["front"][3, 15:] = np.nan
    yield "curves", bc.fit(inputs, x, y, positions={"front": times})


def answers(post):
    points = (post.X[:3] + post.X[3:6]) / 2
    return {
        "values": post(points).tolist(),
        "std": post.predict(points).std.tolist(),
        "left_out": np.nan_to_num(post.leave_one_out().residuals).tolist(),
        "outputs": list(post.outputs),
        "inputs": repr(post.inputs),
    }


if __name__ == "__main__":
    for name, post in [
        *models(),
        *fused_models(),
        *chosen_forms(),
        *rough_models(),
        *curve_models(),
    ]:
        path = Path(__file__).with_name(f"v{sys.argv[1]}-{name}.bcm")
        with path.with_suffix(".json").open("x") as file:
            json.dump(answers(post), file)
        post.save(path)
