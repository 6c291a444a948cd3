"""Errors with a categorical input, as shares of the output's spread. Needs `pip install smt`."""

import argparse
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import bayeschaos as bc
from common import Array

Function = Callable[[Array, Array], Array]


def beam(x: Array, kind: Array) -> Array:
    """The sag of a cantilever with one of 12 sections (Roustant and others, 2020)."""
    inertias = [
        0.0833,
        0.139,
        0.38,
        0.0796,
        0.133,
        0.363,
        0.0859,
        0.136,
        0.36,
        0.0922,
        0.138,
        0.369,
    ]
    return np.array((10 + 10 * x[:, 0]) ** 3 / (1 + x[:, 1]) ** 2 / np.take(inertias, kind))


def families(x: Array, kind: Array) -> Array:
    """Eight categories in three families, each of which has a shape of its own."""
    a, b, c = x.T
    shapes = [np.sin(5 * a) + b * c, np.cos(4 * a * b) - c, np.exp(a - 2 * b) * (1 + c)]
    sizes = np.take([1.0, 0.8, 1.3, 1.1, 0.9, 1.2, 0.7, 1.4], kind)
    return np.array(sizes * np.choose(np.take([0, 2, 1, 0, 1, 2, 0, 1], kind), shapes))


def damper(x: Array, kind: Array) -> Array:
    """A step response, for five materials that differ in stiffness and in damping."""
    stiffness, damping = (
        np.take([1, 2.2, 1.3, 2, 0.7], kind),
        np.take([0.2, 0.5, 0.25, 0.1, 0.6], kind),
    )
    pace, time = np.sqrt(stiffness / (1 + x[:, 0])), 1 + 4 * x[:, 1]
    return np.array(
        (1 + x[:, 2] / 2) * (1 - np.exp(-damping * pace * time) * np.cos(pace * time)) / stiffness
    )


def one_hot(x: Array, kind: Array, y: Array, new: Array, new_kind: Array) -> Array:
    codes = np.eye(int(new_kind.max()) + 1)
    kernel = kernels.ConstantKernel() * kernels.Matern(np.ones(x.shape[1] + len(codes)), nu=2.5)
    process = GaussianProcessRegressor(
        kernel, alpha=1e-8, normalize_y=True, n_restarts_optimizer=3, random_state=0
    )
    return np.array(process.fit(np.c_[x, codes[kind]], y).predict(np.c_[new, codes[new_kind]]))


def mixed_kernel(x: Array, kind: Array, y: Array, new: Array, new_kind: Array) -> Array:
    """SMT's kriging, with its default kernel for categories."""
    from smt.applications.mixed_integer import MixedIntegerKrigingModel
    from smt.design_space import CategoricalVariable, DesignSpace, FloatVariable
    from smt.surrogate_models import KRG

    names = list(map(str, range(int(new_kind.max()) + 1)))
    space = DesignSpace([*(FloatVariable(0, 1) for _ in x.T), CategoricalVariable(names)])
    model = MixedIntegerKrigingModel(
        KRG(design_space=space, print_global=False, hyper_opt="Cobyla", n_start=3)
    )
    model.set_training_values(np.c_[x, kind], y)
    model.train()
    return np.ravel(model.predict_values(np.c_[new, new_kind]))


def apart(x: Array, kind: Array, y: Array, new: Array, new_kind: Array) -> Array:
    """Our own fit, of each category alone."""
    inputs, found = {f"x{k}": bc.Uniform(0, 1) for k in range(x.shape[1])}, np.empty(len(new))
    for k in np.unique(kind):
        found[new_kind == k] = bc.fit(inputs, x[kind == k], y[kind == k], threads=1)(
            new[new_kind == k]
        )
    return found


PEERS = [one_hot, mixed_kernel, apart]


@dataclass(frozen=True)
class Case:
    function: Function
    size: int
    categories: int
    runs: int

    def trial(self, seed: int) -> list[float]:
        warnings.simplefilter("ignore")
        laws: dict[str, bc.Law] = {f"x{k}": bc.Uniform(0, 1) for k in range(self.size)}
        inputs = bc.Inputs(laws | {"kind": bc.Categorical(range(self.categories))})
        points, others = inputs.sample(self.runs, seed), inputs.sample(1000, 99)
        old, new = ((each[:, :-1], each[:, -1].astype(int)) for each in (points, others))
        y, true = self.function(*old), self.function(*new)
        found = bc.fit(inputs, points, y, seed=seed, threads=1).predict(others)
        values = [found.value, *(peer(*old, y, *new) for peer in PEERS)]
        held = [
            ((low <= true) & (true <= high)).mean()
            for low, high in map(found.interval, (0.95, 0.5))
        ]
        return [*(np.sqrt(np.mean((each - true) ** 2)) / true.std() for each in values), *held]


CASES = [Case(beam, 2, 12, 48), Case(families, 3, 8, 80), Case(damper, 3, 5, 60)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    seeds = range(parser.parse_args().seeds)
    with ProcessPoolExecutor() as pool:
        for case in CASES:
            rows = np.array(list(pool.map(case.trial, seeds)))
            (ours, *theirs), (wide, narrow) = (
                np.median(rows[:, :-2], axis=0),
                rows[:, -2:].mean(axis=0),
            )
            others = ", ".join(f"{p.__name__} {e:.2g}" for p, e in zip(PEERS, theirs, strict=True))
            print(
                f"{case.function.__name__}: {ours:.2g}; {others}; "
                f"intervals hold {wide:.0%} and {narrow:.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
