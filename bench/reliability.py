"""Runs needed for a probability of failure, beside AK-MCS. Needs `pip install otbenchmark`."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import openturns as ot
import otbenchmark
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import bayeschaos as bc
from common import Array, geometric_mean

BUDGET, BATCH = 60, 2
MOST_INPUTS = 20
POPULATION = 20_000


def law_of(marginal: Any) -> Any:
    mean, std = marginal.getMean()[0], marginal.getStandardDeviation()[0]
    first, second, *_ = marginal.getParameter()
    makers: dict[str, Callable[[], Any]] = {
        "LogNormal": lambda: bc.LogNormal(mean=mean, std=std),
        "Normal": lambda: bc.Normal(mean, std),
        "Uniform": lambda: bc.Uniform(first, second),
        "Gumbel": lambda: bc.Gumbel(mean=mean, std=std),
        "Exponential": lambda: stats.expon(second, 1 / first),
    }
    return next(make for name, make in makers.items() if name in repr(marginal))()


class Problem:
    """It fails where `excess` is above 0."""

    def __init__(self, published: Any) -> None:
        self.event, self.truth = published.getEvent(), published.getProbability()
        joint = self.event.getAntecedent().getDistribution()
        laws = (law_of(joint.getMarginal(k)) for k in range(joint.getDimension()))
        self.inputs = bc.Inputs({f"x{k}": law for k, law in enumerate(laws)})
        self.first = self.inputs.sample(max(10, len(self.inputs) + 4))

    def excess(self, x: Array) -> Array:
        side = 1 if self.event.getOperator()(1, 0) else -1
        return side * (np.ravel(self.event.getFunction()(x)) - self.event.getThreshold())

    def ours(self) -> Iterator[bc.Estimate]:
        posterior, limit = (
            bc.fit(self.inputs, self.first, self.excess(self.first)),
            bc.Limit(0, upper=0),
        )
        yield posterior.probability(above=0)
        for _ in range(len(self.first), BUDGET, BATCH):
            x = posterior.suggest(BATCH, goal=[limit])
            posterior = posterior.update(x, self.excess(x))
            yield posterior.probability(above=0)

    def peer(self) -> Iterator[float]:
        """AK-MCS: each run is the point of a population whose side is least certain.

        The population is widened and weighted, since a plain one would need 400 / p points. It is
        scored against the truth on that same population, so its sampling error is forgiven.
        """
        size, laws = len(self.inputs), list(self.inputs.values())
        width = np.sqrt(1 + stats.norm.isf(self.truth) ** 2 / size)
        u = np.clip(width * np.random.default_rng(0).normal(size=(POPULATION, size)), -8, 8)
        weights = np.exp(-(u**2).sum(axis=1) * (1 - width**-2) / 2)
        x = np.column_stack(
            [law.quantile(stats.norm.cdf(z)) for law, z in zip(laws, u.T, strict=True)]
        )
        true = self.excess(x)
        seen = np.column_stack(
            [stats.norm.ppf(law.cdf(c)) for law, c in zip(laws, self.first.T, strict=True)]
        )
        y, unseen = self.excess(self.first), np.ones(POPULATION, bool)
        kernel = kernels.ConstantKernel(1, (1e-2, 1e6)) * kernels.Matern(
            np.full(size, 3.0), (0.1, 1e3), nu=2.5
        )
        for count in range(len(y), BUDGET + 1):
            process = GaussianProcessRegressor(kernel, alpha=1e-8, normalize_y=True).fit(seen, y)
            mean, std = process.predict(u, return_std=True)
            if (count - len(self.first)) % BATCH == 0:
                yield self.truth * weights[mean > 0].sum() / weights[true > 0].sum()
            best = np.where(unseen, abs(mean) / (std + 1e-300), np.inf).argmin()
            seen, y, unseen[best] = np.vstack([seen, u[best]]), np.append(y, true[best]), False

    def runs_needed(self, estimates: list[float]) -> int:
        """To stay within 10%; one batch more than the budget if it never does."""
        wrong = np.flatnonzero(abs(np.divide(estimates, self.truth) - 1) > 0.1)
        return len(self.first) + BATCH * int(wrong.max(initial=-1) + 1)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    warnings.simplefilter("ignore")
    ot.ComposedDistribution = ot.JointDistribution  # otbenchmark uses its former name
    ratios, held = [], []
    for published in otbenchmark.ReliabilityBenchmarkProblemList():
        name, joint = published.getName(), published.getEvent().getAntecedent().getDistribution()
        # RP60's stated probability is wrong, and OpenTURNS cannot parse RP77 or RP110.
        if name in ("RP60", "RP77", "RP110") or joint.getDimension() > MOST_INPUTS:
            continue
        problem = Problem(published)
        found = list(problem.ours())
        ours = problem.runs_needed([each.value for each in found])
        peer = problem.runs_needed(list(problem.peer()))
        low, high = np.divide(found[-1].interval(), problem.truth)
        ratios.append(ours / peer)
        held.append(low <= 1.01 and high >= 0.99)  # the stated values have about three digits
        print(
            f"{name:26} {ours:3} runs, AK-MCS {peer:3}; {low:.2f} to {high:.2f} of the truth",
            flush=True,
        )
    print(f"ratio {geometric_mean(ratios):.2f}; {sum(held)} of {len(held)} last intervals hold")


if __name__ == "__main__":
    main()
