from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[np.float64]
_Progress: TypeAlias = Callable[[float], object] | None

def vector_instructions() -> str: ...

class Law:
    atoms: int
    heavy_tailed: bool
    kind: int
    points: _Array
    description: str
    unit: str
    categories: list[str]
    chances: _Array
    @staticmethod
    def named_categories(names: Sequence[str], probabilities: _Array, /) -> Law: ...
    @staticmethod
    def numbered_categories(values: _Array, probabilities: _Array, /) -> Law: ...
    @staticmethod
    def integer(lowest: int, highest: int, /) -> Law: ...
    @staticmethod
    def uniform(lower: float, upper: float, /) -> Law: ...
    @staticmethod
    def log_uniform(lower: float, upper: float, /) -> Law: ...
    @staticmethod
    def normal(mean: float, std: float, /) -> Law: ...
    @staticmethod
    def log_normal(mu: float, sigma: float, /) -> Law: ...
    @staticmethod
    def log_normal_from_moments(mean: float, std: float, /) -> Law: ...
    @staticmethod
    def fixed(value: float, /) -> Law: ...
    @staticmethod
    def discrete(values: _Array, weights: _Array, name: str, heavy: bool, /) -> Law: ...
    @staticmethod
    def empirical(samples: _Array, /) -> Law: ...
    @staticmethod
    def from_density(
        log_density: Callable[[_Array], _Array],
        lower: float,
        upper: float,
        landmarks: _Array,
        name: str,
        /,
    ) -> Law: ...
    def truncated(self, lower: float, upper: float, /) -> Law: ...
    def labelled(self, description: str, unit: str, /) -> Law: ...
    def admits(self, x: Any, /) -> Any: ...
    def quantile(self, probability: _Array, /) -> Any: ...
    def cdf(self, x: _Array, /) -> Any: ...

class Inputs:
    dependent: bool
    correlation: _Array
    sampled: bool
    samples: _Array
    @staticmethod
    def from_samples(laws: Sequence[tuple[str, Law]], samples: _Array, /) -> Inputs: ...
    def __init__(self, laws: Sequence[tuple[str, Law]], correlation: _Array, /) -> None: ...
    def check(self, x: _Array, /) -> None: ...
    def name(self, input: int, /) -> str: ...
    def law(self, input: int, /) -> Law: ...
    def __len__(self) -> int: ...
    def sample(self, count: int, seed: int, /) -> _Array: ...
    def from_scores(self, independent: _Array, /) -> _Array: ...

class IndexSet:
    @staticmethod
    def total_degree(inputs: int, degree: int, /) -> IndexSet: ...
    @staticmethod
    def tensor(degrees: Sequence[int], /) -> IndexSet: ...
    @staticmethod
    def hyperbolic(inputs: int, degree: int, q: float, /) -> IndexSet: ...
    @staticmethod
    def ranked(variances: Sequence[_Array], count: int, /) -> IndexSet: ...
    @staticmethod
    def from_degrees(degrees: NDArray[np.intc], /) -> IndexSet: ...
    def within(self, inputs: Inputs, /) -> IndexSet: ...
    def degrees(self) -> NDArray[np.intc]: ...
    def __len__(self) -> int: ...

class Basis:
    def __init__(self, inputs: Inputs, terms: IndexSet, /) -> None: ...
    def design(self, x: _Array, /) -> _Array: ...

class Polynomial:
    terms: IndexSet
    coefficients: _Array
    mean: float
    variance: float
    def values(self, x: _Array, /) -> _Array: ...
    def gradient(self, x: _Array, /) -> _Array: ...

class Function:
    def values(self, x: _Array, threads: int, /) -> _Array: ...
    def gradient(self, x: _Array, threads: int, /) -> _Array: ...

class Estimate:
    value: _Array
    std: _Array
    draws: _Array
    def __init__(self, draws: _Array, /) -> None: ...
    def interval(self, level: float, /) -> tuple[_Array, _Array]: ...

class Convergence:
    r_hat: float
    effective_size: float
    acceptance: float
    divergences: int
    draws: int
    converged: bool

class Warp:
    origin: float
    size: float
    power: float
    kind: int
    bounds: tuple[float, float]

class Output:
    fields: tuple[float, float, float, str]
    def __init__(self, lower: float, upper: float, period: float, unit: str, /) -> None: ...

class Break:
    inputs: list[int]
    point: _Array
    low: _Array
    high: _Array
    probability: float

class Report:
    censored: int
    breaks: list[Break]
    warp: Warp
    directions: int
    doubted: list[int]
    rough: list[int]
    limited: bool
    random: bool
    known_noise: float
    latents: int
    timings: int
    too_short: list[int]
    failed: list[int]
    distinct_runs: int
    gradients: int
    observations: int
    constant: bool
    repeats_disagree: bool
    convergence: Convergence

class LeaveOneOut:
    residuals: _Array
    variances: _Array

class Indices:
    first: Estimate
    total: Estimate

class Sobol:
    def each(self, threads: int, /) -> Indices: ...
    def shapley(self, threads: int, /) -> Estimate: ...
    def scatter(self, threads: int, /) -> Estimate: ...
    def aggregated(self) -> Sobol: ...
    def within_limit(self, threads: int, /) -> bool: ...
    def pairs(self, threads: int, /) -> Estimate: ...
    def group(self, inputs: Sequence[int], threads: int, /) -> Indices: ...

class Labels:
    outputs: list[str]
    flat: bool
    def __init__(self, outputs: Sequence[str], flat: bool, /) -> None: ...

class Series:
    name: str
    first: int
    positions: _Array
    def __init__(self, name: str, first: int, positions: _Array, /) -> None: ...

class Functional:
    @staticmethod
    def from_parts(
        count: int,
        owners: Sequence[int],
        weights: _Array,
        kinds: NDArray[np.intc],
        orders: NDArray[np.intc],
        lower: _Array,
        upper: _Array,
        /,
    ) -> list[Functional]: ...

class Observation:
    def __init__(
        self, functional: Functional, value: float, std: float, output: int, /
    ) -> None: ...

class Extras:
    def __init__(
        self, noise: _Array, gradients: _Array, observations: Sequence[Observation], /
    ) -> None: ...

class Posterior:
    coregional: bool
    inputs: Inputs
    labels: Labels
    series: list[Series]
    x: _Array
    y: _Array
    mean_function: Function
    def check_mean(self) -> None: ...
    def projections(self, outputs: Sequence[int], threads: int, /) -> list[Polynomial]: ...
    def failed(self) -> list[int]: ...
    def output(self, output: int, /) -> Output: ...
    def report(self, output: int, /) -> Report: ...
    def mean(self, threads: int, /) -> Estimate: ...
    def variance(self, threads: int, /) -> Estimate: ...
    def std(self, threads: int, /) -> Estimate: ...
    def noise(self) -> Estimate: ...
    def gradient_error(self) -> Estimate: ...
    def predict_functionals(
        self, functionals: Sequence[Functional], threads: int, /
    ) -> Estimate: ...
    def noise_at(self, x: _Array, /) -> Estimate: ...
    def predict_covariance(self, x: _Array, threads: int, /) -> _Array: ...
    def leave_one_out(self, threads: int, /) -> LeaveOneOut: ...
    def sobol(self) -> Sobol: ...
    def predict(self, x: _Array, threads: int, /) -> Estimate: ...
    def draw(self, count: int, seed: int, threads: int, /) -> list[Function]: ...
    def thinned(self, members: int, /) -> Posterior: ...
    def update(
        self,
        x: _Array,
        y: _Array,
        extras: Extras,
        refit: bool,
        threads: int,
        progress: _Progress,
        /,
    ) -> Posterior: ...

class GaussianPrior:
    @staticmethod
    def independent(mean: _Array, std: _Array, /) -> GaussianPrior: ...
    @staticmethod
    def correlated(mean: _Array, covariance: _Array, /) -> GaussianPrior: ...

class Noise:
    @staticmethod
    def known(std: _Array, /) -> Noise: ...
    @staticmethod
    def learned() -> Noise: ...
    @staticmethod
    def random() -> Noise: ...

class Cheaper:
    def __init__(
        self, posterior: Posterior, scale: float | None, discrepancy: bool, subspace: _Array, /
    ) -> None: ...

class Smoothness:
    def __init__(self, kind: int, periods: _Array, /) -> None: ...

class Ridge:
    def __init__(self, directions: _Array, learned: int, /) -> None: ...

class FitOptions:
    outputs: list[Output]
    noise: Noise
    terms: IndexSet | None
    prior: GaussianPrior | None
    sparse: bool
    transform: bool
    cheaper: Cheaper | None
    smoothness: Smoothness | None
    ridge: Ridge | None
    coregional: bool
    gradients: _Array
    observations: list[Observation]
    labels: Labels
    series: list[Series]
    seed: int

def fit(
    inputs: Inputs, x: _Array, y: _Array, options: FitOptions, threads: int, progress: _Progress, /
) -> Posterior: ...

class ActiveDirections:
    directions: Estimate
    shares: Estimate
    angles: Estimate

class CheaperCheck:
    scale: Estimate
    discrepancy: float
    error: float
    error_alone: float
    contradicted: bool

def active_directions(
    posterior: Posterior, count: int, output: int, threads: int, /
) -> ActiveDirections: ...
def check_cheaper(posterior: Posterior, threads: int, /) -> list[CheaperCheck]: ...
def observation_surprises(posterior: Posterior, threads: int, /) -> _Array: ...

class Family:
    __members__: ClassVar[dict[str, Family]]

class Grid:
    nodes: _Array
    weights: _Array
    @staticmethod
    def tensor(inputs: Inputs, sizes: Sequence[int], family: Family, /) -> Grid: ...
    @staticmethod
    def sparse(inputs: Inputs, level: int, family: Family, importance: _Array, /) -> Grid: ...
    def project(self, values: _Array, /) -> Polynomial: ...
    def subsample(self, terms: IndexSet, count: int, /) -> list[int]: ...

def rule(law: Law, family: Family, size: int, /) -> tuple[_Array, _Array]: ...
def quantile(posterior: Posterior, levels: _Array, threads: int, /) -> Estimate: ...
def probability(
    posterior: Posterior, above: _Array, below: _Array, threads: int, /
) -> Estimate: ...
def density(
    posterior: Posterior, values: _Array, bandwidth: float, threads: int, /
) -> Estimate: ...
def under(posterior: Posterior, laws: Inputs, threads: int, /) -> Posterior: ...
def simulate(posterior: Posterior, x: _Array, count: int, seed: int, threads: int, /) -> _Array: ...
def skewness(posterior: Posterior, threads: int, /) -> Estimate: ...
def kurtosis(posterior: Posterior, threads: int, /) -> Estimate: ...
def main_effect(posterior: Posterior, input: int, values: _Array, threads: int, /) -> Estimate: ...
def describe_predictor(posterior: Posterior, outputs: Sequence[int], /) -> dict[str, Any]: ...
def describe_member(posterior: Posterior, group: int, member: int, /) -> dict[str, Any]: ...
def describe_shares(posterior: Posterior, group: int, most: int, /) -> list[dict[str, Any]]: ...
def save(posterior: Posterior, path: Path, /) -> None: ...
def load(path: Path, threads: int, /) -> Posterior: ...
def to_bytes(posterior: Posterior, /) -> bytes: ...
def from_bytes(data: bytes, threads: int, /) -> Posterior: ...

class Limit:
    def __init__(self, output: int, lower: float, upper: float, probability: float, /) -> None: ...

class Failure:
    probability: Estimate
    beta: Estimate
    design_points: _Array
    importance: Estimate

def failure(
    posterior: Posterior, limits: Sequence[Limit], all: bool, threads: int, /
) -> Failure: ...
def crash_chance(posterior: Posterior, x: _Array, /) -> _Array: ...
def crash_probability(posterior: Posterior, /) -> Estimate: ...

class Target:
    def __init__(
        self, negated: bool, averaged: Sequence[int], limits: Sequence[Limit], explore: bool, /
    ) -> None: ...

class Optimum:
    x: _Array
    value: float
    location: Estimate
    extreme: Estimate
    feasible: bool
    predicted: bool
    probabilities: Estimate | None

class Front:
    x: _Array
    values: _Array

class Goal:
    def __init__(
        self,
        kind: int,
        output: int | None,
        threshold: float,
        points: _Array,
        weights: _Array,
        target: Target,
        limits: Sequence[Limit],
        /,
    ) -> None: ...

class SuggestOptions:
    def __init__(
        self,
        goal: Goal,
        pending: _Array,
        candidates: _Array,
        cost: Callable[[_Array], _Array] | None,
        level_costs: _Array,
        seed: int,
        /,
    ) -> None: ...

class CalibrateOptions:
    def __init__(
        self,
        noise: _Array,
        discrepancy: _Array,
        learns_discrepancy: bool,
        positions: _Array,
        prior: Inputs | None,
        surrogate_error: bool,
        samples: int,
        seed: int,
        /,
    ) -> None: ...

class Calibration:
    chains: ClassVar[int]
    samples: _Array
    noise: _Array
    discrepancy: _Array
    r_hat: float
    effective_size: float
    log_evidence: float
    misfit: float
    spreads: _Array

def optimum(posterior: Posterior, target: Target, output: int, threads: int, /) -> Optimum: ...
def pareto_front(x: _Array, values: _Array, /) -> Front: ...
def pareto_draws(
    posterior: Posterior, count: int, seed: int, limits: list[Limit], threads: int, /
) -> list[Front]: ...
def log_expected_improvement(mean: _Array, std: _Array, best: _Array, /) -> Any: ...
def suggest(
    posterior: Posterior, count: int, options: SuggestOptions, threads: int, progress: _Progress, /
) -> tuple[_Array, list[int]]: ...
def calibrate(
    posterior: Posterior,
    measured: _Array,
    options: CalibrateOptions,
    threads: int,
    progress: _Progress,
    /,
) -> Calibration: ...
def derive(
    posterior: Posterior, function: Callable[[_Array], _Array], labels: Labels, /
) -> Posterior: ...
def select_outputs(posterior: Posterior, first: int, count: int, /) -> Posterior: ...
def at_positions(posterior: Posterior, positions: _Array, /) -> Posterior: ...
def resample(positions: _Array, values: _Array, others: _Array, /) -> _Array: ...
