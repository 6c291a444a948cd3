"""From runs to a posterior."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import seed_of, whole
from bayeschaos._layout import Layout
from bayeschaos._runs import check_alignment, noise_of, outputs_of, warn_of_failures
from bayeschaos.inputs import Inputs
from bayeschaos.laws import Law
from bayeschaos.posterior import Posterior
from bayeschaos.prior import GaussianPrior
from bayeschaos.terms import Terms


def fit(
    inputs: Mapping[str, Law],
    X: Any,
    y: Any,
    *,
    noise: ArrayLike | Literal["learn"] | None = None,
    degree: int | None = None,
    terms: Terms | None = None,
    prior: GaussianPrior | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Posterior:
    """Fit a simulator's runs. Only the first three arguments are needed.

    X: (runs, inputs) in physical units, or a data frame whose columns are matched by name.
    y: (runs,) or (runs, outputs). NaN marks a failed run, which is left out with a warning.
    noise: scatter that is not part of the function, as a standard deviation (one number, or one
        a run), or "learn". By default the simulator is deterministic.
    degree, terms: fix the basis, by total degree or term by term. By default the evidence does.
    prior: a Gaussian prior on that basis, in place of the default prior.
    threads: by default OMP_NUM_THREADS, or every core. It never changes a result.
    progress: called now and then with the share that is done.
    """
    inputs = inputs if isinstance(inputs, Inputs) else Inputs(inputs)
    check_alignment(X, y)
    points, _ = inputs._points(X)
    values, names, flat = outputs_of(y)
    layout = Layout(inputs, names, flat, 0 if threads is None else whole(threads, "threads", 1))
    basis = _basis(len(inputs), degree, terms)
    core = _core.fit(
        inputs._core,
        points,
        values,
        _noise(noise),
        basis,
        _prior(prior, basis),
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


def _basis(inputs: int, degree: int | None, terms: Terms | None) -> _core.IndexSet | None:
    if terms is None:
        return None if degree is None else Terms.total_degree(inputs, degree)._core
    if degree is not None:
        raise ValueError("give degree or terms, not both")
    return (terms if isinstance(terms, Terms) else Terms(terms))._core


def _prior(prior: GaussianPrior | None, basis: _core.IndexSet | None) -> _core.GaussianPrior | None:
    if prior is None:
        return None
    if not isinstance(prior, GaussianPrior):
        raise ValueError(f"prior must be a GaussianPrior, not {type(prior).__name__}")
    if basis is None:
        raise ValueError("a GaussianPrior needs a basis; give degree or terms")
    return prior._on(len(basis))
