"""From runs to a posterior."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import seed_of, threads_of
from bayeschaos._layout import Layout
from bayeschaos._runs import check_alignment, noise_of, outputs_of, warn_of_failures
from bayeschaos.inputs import as_inputs
from bayeschaos.posterior import Posterior
from bayeschaos.prior import GaussianPrior, SparsePrior
from bayeschaos.terms import Terms, terms_of


def fit(
    inputs: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    noise: ArrayLike | Literal["learn"] | None = None,
    degree: int | None = None,
    terms: Terms | None = None,
    prior: GaussianPrior | SparsePrior | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Posterior:
    """Fit a simulator's runs. Only the first three arguments are needed.

    X: (runs, inputs) in physical units, or a data frame whose columns are matched by name.
    y: (runs,) or (runs, outputs). NaN marks a failed run, which is left out with a warning.
        Up to 16 outputs each learn their own hyperparameters; more are a field, and share them.
    noise: scatter that is not part of the function, as a standard deviation (one number, or one
        a run), or "learn", which also finds how it varies. By default there is none.
    degree, terms: fix the basis, by total degree or term by term. By default the evidence does.
    prior: a Gaussian or a sparse prior on that basis, in place of the default prior.
    threads: by default OMP_NUM_THREADS, or every core. It never changes a result.
    progress: called now and then with the share that is done.
    """
    inputs = as_inputs(inputs)
    check_alignment(X, y)
    points, _ = inputs._points(X)
    values, names, flat = outputs_of(y)
    layout = Layout(inputs, names, flat, threads_of(threads))
    basis = terms_of(len(inputs), degree, terms)
    core = _core.fit(
        inputs._core,
        points,
        values,
        _noise(noise),
        basis,
        _prior(prior, basis),
        isinstance(prior, SparsePrior),
        _core.Labels(names, flat),
        seed_of(seed),
        layout.threads,
        progress,
    )
    warn_of_failures(values)
    return Posterior(core, layout)


def _noise(noise: ArrayLike | None) -> _core.Noise:
    if noise is None:
        return _core.Noise()
    if not isinstance(noise, str):
        return _core.Noise.known(noise_of(noise))
    if noise != "learn":
        raise ValueError(f"noise must be a standard deviation or 'learn', not {noise!r}")
    return _core.Noise.learned()


def _prior(prior: object, basis: _core.IndexSet | None) -> _core.GaussianPrior | None:
    if not isinstance(prior, GaussianPrior | SparsePrior | None):
        raise ValueError(f"prior must be a GaussianPrior() or a SparsePrior(), not {prior!r}")
    if prior is not None and basis is None:
        raise ValueError(f"a {type(prior).__name__} needs a basis; give degree or terms")
    return prior._on(len(basis)) if isinstance(prior, GaussianPrior) and basis else None
