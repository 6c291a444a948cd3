"""Quadrature rules and grids. Nodes are in physical units, and weights sum to 1."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from bayeschaos import _core
from bayeschaos._arrays import Array, flat, whole
from bayeschaos._labels import in_order, names_in
from bayeschaos.functions import Polynomial
from bayeschaos.inputs import Inputs, as_inputs
from bayeschaos.laws import as_law
from bayeschaos.terms import Terms, terms_of

__all__ = ["Grid", "clenshaw_curtis", "gauss", "leja", "lobatto", "sparse", "tensor"]

Rule = Literal["gauss", "lobatto", "clenshaw-curtis", "leja"]
RULES = {name.replace("_", "-"): family for name, family in _core.Family.__members__.items()}


def gauss(law: Any, size: int) -> tuple[Array, Array]:
    """Exact to degree 2 size - 1. A discrete law of no more atoms is its own rule."""
    return _rule(law, "gauss", size)


def lobatto(law: Any, size: int) -> tuple[Array, Array]:
    """Holds both bounds of a bounded law, and is exact to degree 2 size - 3."""
    return _rule(law, "lobatto", size)


def clenshaw_curtis(law: Any, size: int) -> tuple[Array, Array]:
    """For a bounded law; nested at sizes 1, 3, 5, 9, 17 ..."""
    return _rule(law, "clenshaw-curtis", size)


def leja(law: Any, size: int) -> tuple[Array, Array]:
    """Weighted Leja nodes: nested at every size, for any law."""
    return _rule(law, "leja", size)


class Grid(tuple[Array, Array]):
    """The pair `nodes, weights`, which can also project values and choose a subsample."""

    _core: _core.Grid
    _inputs: Inputs
    _recipe: tuple[Any, ...]

    @classmethod
    def _of(cls, core: Any, build: Any, inputs: Inputs, *options: Any) -> Self:
        grid = cls((inputs._shown(core.nodes.copy()), core.weights.copy()))
        grid._core, grid._inputs = core, inputs
        grid._recipe = build, (inputs, *options)
        return grid

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe

    @property
    def nodes(self) -> Array:
        """(nodes, inputs)"""
        return self[0]

    @property
    def weights(self) -> Array:
        """One for each point. The sum of the outputs times these is their mean."""
        return self[1]

    def project(self, y: ArrayLike) -> Polynomial:
        """The pseudospectral projection of the outputs at the nodes, free of aliasing.

        It has no error bars; `fit` gives those from the same runs.
        """
        return Polynomial(self._core.project(flat(y, "y")), self._inputs)

    def subsample(
        self, count: int | None = None, *, degree: int | None = None, terms: Terms | None = None
    ) -> Array:
        """The nodes that best suit least squares in a basis; by default one for each term."""
        basis = terms_of(len(self._inputs), degree, terms)
        if basis is None:
            raise ValueError("a subsample needs a basis; give degree or terms")
        size = len(basis.within(self._inputs._core)) if count is None else whole(count, "count")
        return self.nodes[self._core.subsample(basis, size)]


def tensor(inputs: Mapping[str, Any], size: int | Sequence[int], rule: Rule = "gauss") -> Grid:
    """Every combination of `size` nodes an input: one number for all, or one for each."""
    inputs = as_inputs(inputs)
    size = in_order(size, inputs.names, "size")
    sizes = [whole(n, "size") for n in (np.ravel(size) if np.ndim(size) else [size] * len(inputs))]
    return Grid._of(
        _core.Grid.tensor(inputs._core, sizes, _family(rule)), tensor, inputs, sizes, rule
    )


def sparse(
    inputs: Mapping[str, Any],
    level: int,
    rule: Rule = "leja",
    importance: Any = None,
) -> Grid:
    """Smolyak's grid, with levels from 0.

    importance: makes it anisotropic. An input of half the largest importance reaches half the
        level. In a mapping or a series, inputs not named have 1.
    """
    inputs = as_inputs(inputs)
    if isinstance(importance, Mapping) or names_in(importance):
        given = {inputs._position(name): value for name, value in dict(importance).items()}
        importance = [given.get(position, 1.0) for position in range(len(inputs))]
    weights = flat([] if importance is None else importance, "importance")
    return Grid._of(
        _core.Grid.sparse(inputs._core, whole(level, "level"), _family(rule), weights),
        sparse,
        inputs,
        level,
        rule,
        weights,
    )


def _family(rule: str) -> _core.Family:
    name = str(rule).lower().replace("_", "-")
    if name not in RULES:
        raise ValueError(f"the rule {rule!r} is not one of {', '.join(RULES)}")
    return RULES[name]


def _rule(law: Any, rule: Rule, size: int) -> tuple[Array, Array]:
    return _core.rule(as_law(law)._core, RULES[rule], whole(size, "size"))
