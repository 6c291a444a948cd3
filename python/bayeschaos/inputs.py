"""The named inputs of a simulator."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, floats, number, seed_of, whole
from bayeschaos._labels import check_alignment
from bayeschaos._names import check_units, listed, match_columns
from bayeschaos._salib import is_problem, laws_of
from bayeschaos.laws import Law, as_law, restored
from bayeschaos.outputs import Output, by_name


class Inputs(Mapping[str, Law]):
    """Inputs by name. Their order is that of the columns of every array.

    laws: each a Law, any distribution of scipy.stats, or a number for a fixed value. Or a problem
        definition of SALib's.
    correlation: of a Gaussian copula, as a matrix or as {("a", "b"): 0.5}. It is the correlation
        of the inputs' normal scores, and so of the inputs themselves if they are normal.
    units: by name, for laws that cannot take `unit=` themselves.
    outputs: an `Output` by name, for every fit and study of these inputs.
    """

    def __init__(
        self,
        laws: Mapping[str, Any],
        correlation: Any = None,
        *,
        units: Mapping[str, str] | None = None,
        outputs: Mapping[str, Output] | None = None,
    ) -> None:
        if not isinstance(laws, Mapping):
            raise ValueError("inputs are a mapping of names to laws, as {'x': Uniform(0, 1)}")
        if is_problem(laws):
            laws = laws_of(laws)
        self._laws: dict[str, Law] = {}
        tabulated: dict[int, Law] = {}  # one SciPy law is often given to many inputs
        for name, law in list(laws.items()):
            if not isinstance(name, str):
                raise ValueError(f"an input's name must be text, not {name!r}")
            try:
                self._laws[name] = tabulated[id(law)] = tabulated.get(id(law)) or as_law(law)
            except ValueError as error:
                raise ValueError(f"input {name!r}: {error}") from None
        for key, unit in (units or {}).items():
            name = self.names[self._position(key)]
            self._laws[name] = self._laws[name]._with_unit(unit)
        if correlation is None and isinstance(laws, Inputs):
            correlation = laws.correlation
        inherited = laws.outputs if isinstance(laws, Inputs) else {}
        self._outputs = inherited if outputs is None else by_name(outputs)
        cores = [(name, law._core) for name, law in self._laws.items()]
        self._core = _core.Inputs(cores, self._correlation_matrix(correlation))

    @classmethod
    def _restored(cls, core: _core.Inputs) -> Self:
        return cls(
            {core.name(k): restored(core.law(k)) for k in range(len(core))}, core.correlation
        )

    @property
    def dependent(self) -> bool:
        return self._core.dependent

    @property
    def correlation(self) -> Array:
        """(inputs, inputs) Of the copula."""
        return self._core.correlation

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._laws)

    @property
    def units(self) -> dict[str, str]:
        """Of the inputs that have one."""
        return {name: law.unit for name, law in self.items() if law.unit}

    @property
    def outputs(self) -> dict[str, Output]:
        """Those that were declared with the inputs."""
        return dict(self._outputs)

    def _label(self, name: str | int) -> str:
        """For a heading or an axis."""
        name = self.names[self._position(name)]
        return f"{name} [{self[name].unit}]" if self[name].unit else name

    def sample(self, count: int, seed: int = 0) -> Array:
        """(count, inputs) A Latin hypercube, rearranged to fill the space evenly."""
        return self._core.sample(whole(count, "the number of points", 1), seed_of(seed))

    def __getitem__(self, name: str) -> Law:
        return self._laws[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._laws)

    def __len__(self) -> int:
        return len(self._laws)

    def __repr__(self) -> str:
        copula = f", correlation={self.correlation.tolist()}" if self.dependent else ""
        units = f", units={self.units}" if self.units else ""
        outputs = f", outputs={self._outputs}" if self._outputs else ""
        return f"Inputs({self._laws!r}{copula}{units}{outputs})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._laws, self.correlation), {"_outputs": self._outputs}

    def _correlation_matrix(self, correlation: Any) -> Array:
        if hasattr(correlation, "columns") and all(isinstance(c, str) for c in correlation.columns):
            correlation = {
                (a, b): correlation.loc[a, b] for a in correlation.index for b in correlation
            }
        if not isinstance(correlation, Mapping | None):
            return np.atleast_2d(floats(correlation, "correlation"))
        matrix, given = np.eye(len(self)), np.eye(len(self), dtype=bool)
        for pair, value in (correlation or {}).items():
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise ValueError(f"a correlation is between two names, as ('a', 'b'), not {pair!r}")
            i, j = map(self._position, pair)
            r = number(value, f"the correlation of {pair}")
            if (given[i, j] and abs(matrix[i, j] - r) > 1e-9) or not abs(r) <= 1 + 1e-9:
                raise ValueError(
                    f"the correlation of {pair} cannot be {r}: it is from -1 to 1, and given once"
                )
            matrix[i, j] = matrix[j, i] = r
            given[i, j] = given[j, i] = True
        return matrix

    @property
    def _fixed(self) -> dict[str, float]:
        """The inputs that a table may leave out."""
        return {name: law.quantile(0.5) for name, law in self.items() if law._core.atoms == 1}

    def _position(self, name: str | int) -> int:
        if not isinstance(name, str):
            if whole(name, "an input's position") >= len(self):
                raise ValueError(f"there is no input {name} among {len(self)}")
            return int(name)
        if name not in self._laws:
            raise ValueError(f"there is no input {name!r}; the inputs are {listed(self._laws)}")
        return self.names.index(name)

    def _points(self, x: Any) -> tuple[Array, tuple[int, ...]]:
        """X as rows, and the shape of one result for each: () for a single point."""
        if (
            hasattr(x, "columns")
            or hasattr(x, "keys")
            or (isinstance(x, np.ndarray) and x.dtype.names)
        ):
            x = self._by_name(x)
        elif isinstance(x, list | tuple) and x and hasattr(x[0], "keys"):
            x = [self._by_name(row) if hasattr(row, "keys") else row for row in x]
        points = floats(x, "X")
        if points.ndim > 2:
            raise ValueError(f"X has the shape {points.shape}; it must be (runs, {len(self)})")
        if points.ndim == 2 or (points.ndim == 1 and len(self) == 1):
            return (points if points.ndim == 2 else points[:, None]), (len(points),)
        if points.size != len(self):
            raise ValueError(
                f"X is a flat list of {points.size} values, but a point has {len(self)}"
            )
        return points.reshape(1, -1), ()

    def _by_name(self, table: Any) -> Any:
        if hasattr(table, "columns"):
            headings = list(table.columns)
        else:
            headings = list(table.keys() if hasattr(table, "keys") else table.dtype.names)
        # Pandas numbers the columns, or the entries of a series, when they have no names.
        if hasattr(table, "iloc") and not any(isinstance(heading, str) for heading in headings):
            return table
        fixed = self._fixed
        columns = match_columns(self.names, [str(heading) for heading in headings], optional=fixed)
        check_units(self.units, columns, [str(heading) for heading in headings])
        if isinstance(table, Mapping):
            check_alignment(X={headings[k]: table[headings[k]] for k in columns.values()})
        values = [
            floats(
                table[headings[columns[name]]] if name in columns else fixed[name],
                f"column {name!r}",
            )
            for name in self
        ]
        try:
            return np.stack(np.broadcast_arrays(*values), axis=-1)
        except ValueError:
            raise ValueError("the columns of X differ in length") from None


def as_inputs(inputs: Mapping[str, Any]) -> Inputs:
    return inputs if isinstance(inputs, Inputs) else Inputs(inputs)
