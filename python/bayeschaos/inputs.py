"""The named inputs of a simulator."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from bayeschaos import _core
from bayeschaos._arrays import Array, flat, floats, number, seed_of, whole
from bayeschaos._categories import NamedPoints
from bayeschaos._frames import Frame
from bayeschaos._labels import check_alignment
from bayeschaos._names import check_units, listed, match_columns
from bayeschaos._salib import is_problem, laws_of
from bayeschaos.laws import Categorical, Empirical, Fixed, Law, as_law, restored
from bayeschaos.outputs import Output, by_name

_LEAST_ROWS = 20_000


class Inputs(Mapping[str, Law]):
    """Inputs by name. Their order is that of the columns of every array.

    laws: each a Law, any distribution of scipy.stats, or a number for a fixed value. Or a problem
        definition of SALib's.
    correlation: of a Gaussian copula, as a matrix or as {("a", "b"): 0.5}. It is the correlation
        of the inputs' normal scores, and so of the inputs themselves if they are normal.
    units: by name, for laws that cannot take `unit=` themselves.
    outputs: an `Output` by name, for every fit and study of these inputs.

    If an input is a `Categorical` of names, points are arrays that hold those names. Their other
    columns come out as floats.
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
        if isinstance(laws, Inputs) and laws._core.sampled and not self._core.dependent:
            self._join(laws._core.samples)

    @classmethod
    def from_samples(cls, samples: Any, others: Mapping[str, Any] | None = None) -> Self:
        """Any joint law, as a table with a column for each input. Each row is equally likely.

        samples: a data frame, a mapping of columns, or the result of `calibrate`.
        others: the laws of further inputs, which are independent of those.
        """
        table = samples.to_frame() if hasattr(samples, "to_frame") else samples
        if not hasattr(table, "keys"):
            raise ValueError("samples are a data frame, or a mapping of names to columns")
        laws = {name: _margin(table[name], name) for name in table.keys()}  # noqa: SIM118
        if twice := [name for name in others or () if name in laws]:
            raise ValueError(f"input {twice[0]!r} has both samples and a law")
        points = cls(laws)._points(table)[0]
        if not others:
            return cls(laws)._join(points)
        rest = Inputs(others)
        points = _repeated(points)
        return cls({**laws, **rest})._join(np.hstack([points, rest._sample(len(points), 1)]))

    def _join(self, samples: Array) -> Self:
        """While it is being built: makes these its joint law."""
        cores = [(name, law._core) for name, law in self._laws.items()]
        self._core = _core.Inputs.from_samples(cores, samples)
        return self

    def _replaced(self, given: Mapping[str, Any]) -> "Inputs":
        """With other laws for some inputs. If those are dependent, they are so only as given."""
        given = as_inputs(given)
        places = [self._position(name) for name in given]
        laws = {**self, **{name: _like(self[name], law, name) for name, law in given.items()}}
        if given._core.sampled or (self._core.sampled and len(places) < len(self)):
            rows = (given if given._core.sampled else self)._core.samples
            count = len(rows if len(places) == len(self) else _repeated(rows))
            points, joint = self._sample(count).copy(), Inputs(laws, outputs=self._outputs)
            for place, name, column in zip(places, given, given._sample(count, 1).T, strict=True):
                points[:, place] = joint[name]._encoded(given[name]._shown(column), name)
            return joint._join(points)
        correlation = np.array(self.correlation)
        for place in (k for k, name in enumerate(self) if laws[name]._core.atoms == 1):
            correlation[place] = correlation[:, place] = np.eye(len(self))[place]
        if given.dependent:
            correlation[places] = correlation[:, places] = 0
            correlation[np.ix_(places, places)] = given.correlation
        return Inputs(laws, correlation, outputs=self._outputs)

    @classmethod
    def _restored(cls, core: _core.Inputs) -> Self:
        laws = {core.name(k): restored(core.law(k)) for k in range(len(core))}
        return cls(laws)._join(core.samples) if core.sampled else cls(laws, core.correlation)

    @property
    def dependent(self) -> bool:
        """Whether they are correlated, or given by samples of their joint law."""
        return self._core.dependent

    @property
    def correlation(self) -> Array:
        """(inputs, inputs) Of the copula; the identity if there is none."""
        return self._core.correlation

    @property
    def names(self) -> tuple[str, ...]:
        """Their names, in the order of the columns."""
        return tuple(self._laws)

    @property
    def units(self) -> dict[str, str]:
        """The unit of each input that has one."""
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
        return self._shown(self._sample(count, seed))

    def _sample(self, count: int, seed: int = 0) -> Array:
        return self._core.sample(whole(count, "the number of points", 1), seed_of(seed))

    @cached_property
    def _categories(self) -> dict[str, list[str]]:
        """Of the inputs whose categories have names."""
        return {name: law._core.categories for name, law in self.items() if law._core.categories}

    def _shown(self, points: Array) -> Array:
        """From the core's points, with the inputs on the last axis, to the user's."""
        if not self._categories:
            return points
        shown = points.astype(object)
        for k, law in enumerate(self.values()):
            shown[..., k] = law._shown(points[..., k])
        return shown.view(NamedPoints)

    def _frame(self, points: Any) -> Frame:
        import pandas as pd  # slow to import

        columns = zip(self.items(), self._points(points)[0].T, strict=True)
        return pd.DataFrame({name: law._shown(column.copy()) for (name, law), column in columns})

    def _admit(self, points: Array) -> Any:
        """(points, inputs) Whether each value is one that its law could take."""
        return np.column_stack(
            [law._core.admits(x) for law, x in zip(self.values(), points.T, strict=True)]
        )

    def __getitem__(self, name: str) -> Law:
        return self._laws[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._laws)

    def __len__(self) -> int:
        return len(self._laws)

    def __repr__(self) -> str:
        copula = f", correlation={self.correlation.tolist()}" if self.dependent else ""
        copula = f", {len(self._core.samples)} samples" if self._core.sampled else copula
        units = f", units={self.units}" if self.units else ""
        outputs = f", outputs={self._outputs}" if self._outputs else ""
        return f"Inputs({self._laws!r}{copula}{units}{outputs})"

    def __reduce__(self) -> tuple[Any, ...]:
        state: dict[str, Any] = {"_outputs": self._outputs}
        state |= {"samples": self._core.samples} if self._core.sampled else {}
        return type(self), (self._laws, self.correlation), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._outputs = state["_outputs"]
        if "samples" in state:
            self._join(state["samples"])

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
        points = floats(self._with_places(x), "X")
        if points.ndim > 2:
            raise ValueError(f"X has the shape {points.shape}; it must be (runs, {len(self)})")
        if points.ndim == 2 or (points.ndim == 1 and len(self) == 1):
            return (points if points.ndim == 2 else points[:, None]), (len(points),)
        if points.size != len(self):
            raise ValueError(
                f"X is a flat list of {points.size} values, but a point has {len(self)}"
            )
        return points.reshape(1, -1), ()

    def _with_places(self, x: Any) -> Any:
        """Rows in which each category's name is replaced by its place."""
        if not self._categories or (isinstance(x, np.ndarray) and x.dtype.kind == "f"):
            return x
        rows = np.array(x, dtype=object)
        if len(self) == 1:
            return self[self.names[0]]._encoded(rows, self.names[0])
        if rows.shape[-1:] != (len(self),):
            raise ValueError(f"X has the shape {rows.shape}; it must be (runs, {len(self)})")
        for k, (name, law) in enumerate(self.items()):
            rows[..., k] = law._encoded(rows[..., k], name)
        return rows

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
            law._encoded(table[headings[columns[name]]] if name in columns else fixed[name], name)
            for name, law in self.items()
        ]
        try:
            return np.stack(np.broadcast_arrays(*values), axis=-1)
        except ValueError:
            raise ValueError("the columns of X differ in length") from None


def _repeated(samples: Array) -> Array:
    """Each row so often that the other inputs beside them can take many values."""
    return np.tile(
        samples, (-(-_LEAST_ROWS // max(len(samples), 1)) if len(samples) >= 20 else 1, 1)
    )


def _margin(column: Any, name: str) -> Law:
    if not any(isinstance(value, str) for value in np.ravel(np.asarray(column, dtype=object))):
        values = flat(column, f"column {name!r}")
        if not np.isfinite(values).all():
            row = np.flatnonzero(~np.isfinite(values))[0]
            raise ValueError(f"sample {row} of {name!r}, counted from 0, is {values[row]}")
        return Empirical(values) if values.size and np.ptp(values) else Fixed(values[:1].sum())
    counts = Counter(column)
    if odd := [value for value in counts if not isinstance(value, str)]:
        raise ValueError(f"column {name!r} holds names, but one of its samples is {odd[0]!r}")
    if len(counts) > 40:
        raise ValueError(f"column {name!r} holds {len(counts)} names; the limit is 40 categories")
    return Categorical(counts, [count / len(column) for count in counts.values()])


def _like(old: Law, new: Law, name: str) -> Law:
    """The new law, with the old one's unit and list of categories."""
    if new.unit and old.unit and new.unit != old.unit:
        raise ValueError(f"input {name!r} is in {old.unit}, and its new law in {new.unit}")
    if categories := old._core.categories:
        if not new._core.categories:
            raise ValueError(f"input {name!r} is {old!r}, so its new law must be of those names")
        chances = np.zeros(len(categories))
        chances[old._encoded(new._shown(new._core.points), name).astype(int)] = new._core.chances
        new = Categorical(categories, chances)
    return new._with_unit(old.unit) if old.unit else new


def as_inputs(inputs: Mapping[str, Any]) -> Inputs:
    return inputs if isinstance(inputs, Inputs) else Inputs(inputs)
