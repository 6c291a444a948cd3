from functools import partial

import numpy as np
from lap import Data, Work, borehole_runs, integrals, serve

import bayeschaos as bc


def cube(size: int) -> bc.Inputs:
    return bc.Inputs({f"x{k}": bc.Uniform(-1, 1) for k in range(size)})


def plain_fit(data: Data, y: np.ndarray, noise: float) -> bc.Posterior:
    prior, terms = bc.GaussianPrior(), bc.Terms(data["degrees"])
    return bc.fit(cube(10), data["x"], y, terms=terms, prior=prior, noise=noise)


def mean(data: Data) -> Work:
    y = bc.Terms(data["degrees"]).design(cube(10), data["x"]) @ data["coefficients"]
    return partial(plain_fit(data, y, 1e-6), data["points"])


def design(data: Data) -> Work:
    return partial(bc.Terms(data["degrees"]).design, cube(10), data["points"][:10_000])


def fixed_fit(data: Data) -> Work:
    return lambda: plain_fit(data, data["y"], 0.01).sobol().total.value


def borehole_fits(data: Data) -> list[bc.Posterior]:
    return [bc.fit(cube(8), *runs) for runs in borehole_runs(data)]


def fit_alone(data: Data) -> Work:
    return lambda: partial(borehole_fits(data)[0], data["test"])


def default_fit(data: Data) -> Work:
    def work() -> Work:
        for post in (fits := borehole_fits(data)):
            for estimate in post.mean(), post.variance(), post.sobol().first, post.sobol().total:
                estimate.interval()
        return partial(fits[0], data["test"])

    return work


def searched_fit(data: Data) -> Work:
    return default_fit(data)


def _added(data: Data, refit: bool) -> Work:
    x, y = data["x"], data["y"]
    post = bc.fit(cube(10), x[:500], y[:500])
    return lambda: partial(post.update(x[500:501], y[500:501], refit=refit), x[:500])


def add_run(data: Data) -> Work:
    return _added(data, False)


def refit(data: Data) -> Work:
    return _added(data, True)


def predict(data: Data) -> Work:
    post = borehole_fits(data)[0]
    return lambda: post.predict(data["points"][:20_000, :8]).std


def grid(data: Data) -> Work:
    inputs = cube(10)
    return lambda: partial(integrals, *bc.quadrature.sparse(inputs, 4, "gauss"))


serve(mean, design, fixed_fit, fit_alone, default_fit, searched_fit, add_run, refit, predict, grid)
