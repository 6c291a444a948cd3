"""From runs, and whatever else is known, to a posterior."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import seed_of, threads_of
from bayeschaos._gradients import gradients_of
from bayeschaos._labels import check_alignment
from bayeschaos._layout import Layout
from bayeschaos._runs import has_names, laid_out, noise_of, outputs_of, runs_of, warn_of_failures
from bayeschaos.beliefs import Cheaper, PriorMean, Ridge, Smoothness
from bayeschaos.inputs import Inputs, as_inputs
from bayeschaos.observe import Observation, cores_of
from bayeschaos.outputs import Output, output_cores
from bayeschaos.posterior import Posterior
from bayeschaos.prior import GaussianPrior, SparsePrior
from bayeschaos.terms import Terms, terms_of

Prior = Posterior | Cheaper | PriorMean | Smoothness | Ridge | GaussianPrior | SparsePrior


def fit(
    inputs: Mapping[str, Any],
    X: Any = None,
    y: Any = None,
    *,
    positions: ArrayLike | Mapping[str, ArrayLike] | None = None,
    outputs: Output | Mapping[str, Output] | Sequence[Output] | None = None,
    noise: ArrayLike | Literal["learn", "random"] | None = None,
    degree: int | None = None,
    terms: Terms | None = None,
    prior: Prior | Sequence[Prior] | None = None,
    gradients: Any = None,
    observations: Iterable[Observation] | None = None,
    coregional: bool = False,
    transform: bool = True,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Posterior:
    """Fit a simulator's runs. Only the first three arguments are needed.

    X: (runs, inputs) in physical units, or a data frame whose columns are matched by name.
    y: (runs,) or (runs, outputs). NaN marks a failed run, which is left out with a warning.
        In a curve or a field, NaN is a gap unless the whole row is. Curves on grids of their own
        are given as `Curves`. A mapping names outputs, curves among them.
    positions: of a curve's values, or (positions, dimensions) for a field in space; or by name.
    outputs: bounds, a period or a unit: one `Output` for all, or one for each name.
    noise: scatter that is not part of the function, as a standard deviation (one number, or one
        a run), or "learn", which also finds how it varies. "random" is a random simulator, whose
        scatter is part of the output and of its statistics. By default there is no noise, and an
        output whose repeats disagree is random.
    degree, terms: fix the basis, by total degree or term by term. By default the evidence does.
    prior: a cheaper simulator's posterior, a PriorMean, a smoothness such as Matern(), a Ridge, or
        a list of these; or a Gaussian or sparse prior on a fixed basis.
    gradients: (runs, inputs) or (runs, outputs, inputs) in physical units, with NaN where there is
        none; or a data frame with columns such as "dlift/dspeed". Their error is learned.
    observations: from `bayeschaos.observe`. With these, X and y may be left out.
    coregional: learn related outputs together. NaN is then a run that was not made; see `stack`.
    transform: False fits y itself in the inputs themselves, with no learned scale, direction,
        bound or regime.
    threads: by default OMP_NUM_THREADS, or every core. It never changes a result.
    progress: called now and then with the share that is done.
    """
    inputs = as_inputs(inputs)
    check_alignment(X=X, y=y, gradients=gradients, noise=noise)
    points, values, layout = laid_out(inputs, X, y, positions, threads_of(threads))
    names = layout.outputs
    options = _core.FitOptions()
    options.labels = _core.Labels(names, layout.flat)
    options.series = [_core.Series(s.name, s.first, s.positions) for s in layout.series]
    options.outputs = output_cores(
        outputs, inputs.outputs, names, len(layout.entries()), not has_names(y)
    )
    options.seed = seed_of(seed)
    options.noise = _noise(noise, names)
    options.gradients = gradients_of(gradients, len(points), layout)
    options.observations = cores_of(observations, layout)
    options.transform = bool(transform)
    options.coregional = bool(coregional)
    _set_prior(options, _by_kind(prior), degree, terms, layout)
    core = _core.fit(inputs._core, points, values, options, layout.threads, progress)
    warn_of_failures(core, values)
    return Posterior(core, layout)


def stack(inputs: Mapping[str, Any], runs: Mapping[str, tuple[Any, Any]]) -> tuple[Any, Any]:
    """X and y for a coregional fit, from each output's own (X, y)."""
    inputs = as_inputs(inputs)
    if not isinstance(runs, Mapping) or not runs:
        raise ValueError("runs go by output, as {'lift': (X, y), 'drag': (X2, y2)}")
    own = {}
    for name, (x, y) in runs.items():
        points, values, _, _ = runs_of(inputs, x, y)
        if (len(values), len(inputs)) != points.shape or values.shape[1] != 1:
            raise ValueError(f"{name!r} has X of the shape {points.shape} and y of {values.shape}")
        own[name] = points, values[:, 0]
    columns = {
        name: np.concatenate([y if other == name else y * np.nan for other, (_, y) in own.items()])
        for name in own
    }
    return np.concatenate([x for x, _ in own.values()]), columns


def _noise(noise: ArrayLike | None, outputs: Sequence[str]) -> _core.Noise:
    if noise is None:
        return _core.Noise()
    if not isinstance(noise, str):
        return _core.Noise.known(noise_of(noise, outputs))
    if noise not in ("learn", "random"):
        raise ValueError(f"noise must be a standard deviation, 'learn' or 'random', not {noise!r}")
    return _core.Noise.learned() if noise == "learn" else _core.Noise.random()


def _by_kind(prior: object) -> dict[type, Any]:
    kinds = (Cheaper, PriorMean, Smoothness, Ridge, GaussianPrior, SparsePrior)
    found: dict[type, Any] = {}
    for part in prior if isinstance(prior, list | tuple) else [] if prior is None else [prior]:
        belief = Cheaper(part) if isinstance(part, Posterior) else part
        kind = next((kind for kind in kinds if isinstance(belief, kind)), None)
        if kind is None:
            raise ValueError(
                "prior must be a cheaper simulator's posterior, a PriorMean(), a smoothness such "
                f"as Matern(), a Ridge(), a GaussianPrior() or a SparsePrior(), not {part!r}"
            )
        if kind in found or {kind, *found} >= {Cheaper, PriorMean}:
            raise ValueError(
                "the prior has two parts of one kind. Levels are a chain: fit each with the one "
                "below as its prior, and give a mean function to the lowest"
            )
        found[kind] = belief
    return found


def _set_prior(
    options: _core.FitOptions,
    beliefs: dict[type, Any],
    degree: int | None,
    terms: Terms | None,
    layout: Layout,
) -> None:
    ridge = beliefs.get(Ridge)
    options.ridge = ridge._on(layout.inputs) if ridge else None
    options.terms = basis = terms_of(ridge._size if ridge else len(layout.inputs), degree, terms)
    for kind in GaussianPrior, SparsePrior:
        if kind in beliefs and basis is None:
            raise ValueError(f"a {kind.__name__} needs a basis; give degree or terms")
    options.sparse = SparsePrior in beliefs
    if GaussianPrior in beliefs and basis:
        options.prior = beliefs[GaussianPrior]._on(len(basis))
    if Smoothness in beliefs:
        options.smoothness = beliefs[Smoothness]._on(layout.inputs)
    if Cheaper in beliefs:
        options.cheaper = beliefs[Cheaper]._on(layout.inputs)
    if PriorMean in beliefs:
        options.cheaper = Cheaper(_expanded(beliefs[PriorMean], layout), scale=1)._on(layout.inputs)


def _expanded(mean: PriorMean, layout: Layout) -> Posterior:
    """A function cannot be saved, but its expansion can, and that knows its own error."""
    if not callable(mean.function):
        raise ValueError(f"a prior mean is a function of (points, inputs), not {mean.function!r}")
    points = layout.inputs.sample(int(np.clip(40 * len(layout.inputs), 120, 400)))
    given = mean.function(points.copy())
    constant = isinstance(given, int | float)
    values, _, _ = outputs_of(np.full(len(points), given) if constant else given, layout.outputs)
    shape = (len(points), len(layout.outputs))
    if values.shape != shape or not np.isfinite(values).all():
        raise ValueError(f"the prior mean must give {shape} finite values at {len(points)} points")
    columns = dict(zip(layout.outputs, values.T, strict=True))
    bare = Inputs(layout.inputs, outputs={})
    return fit(bare, points, columns, transform=False, threads=layout.threads or None)
