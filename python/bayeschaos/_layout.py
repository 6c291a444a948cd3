"""What a fit's results need in order to come back in the shapes and names that went in."""

from dataclasses import dataclass
from functools import cached_property

from bayeschaos._arrays import Array, whole
from bayeschaos._names import listed
from bayeschaos.inputs import Inputs


@dataclass(frozen=True)
class Series:
    """Consecutive outputs that are one quantity at several positions."""

    name: str
    first: int
    positions: Array  # (outputs, dimensions); with no dimensions, only their order is known

    @property
    def outputs(self) -> slice:
        return slice(self.first, self.first + len(self.positions))


@dataclass(frozen=True)
class Layout:
    inputs: Inputs
    outputs: tuple[str, ...]
    flat: bool  # y was one-dimensional, so results have no axis for outputs
    threads: int
    series: tuple[Series, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.flat else (len(self.outputs),)

    @property
    def names(self) -> tuple[tuple[str, ...], ...]:
        return () if self.flat else (self.outputs,)

    def position(self, output: str | int | None) -> int:
        if output is None and len(self.outputs) == 1:
            return 0
        if isinstance(output, str) and output in self._places:
            return self._places[output]
        if any(each.name == output for each in self.series):
            raise ValueError(
                f"{output!r} has many positions; take post[{output!r}], or derive a number from it"
            )
        if output is None or isinstance(output, str):
            raise ValueError(f"name one of the outputs: {listed(self.outputs)}")
        if whole(output, "an output's position") >= len(self.outputs):
            raise ValueError(f"there is no output {output} among {len(self.outputs)}")
        return int(output)

    def span(self, name: str | int) -> slice | int:
        """The outputs of a series, or one output."""
        found = (each.outputs for each in self.series if each.name == name)
        return next(found, None) or self.position(name)

    def entries(self) -> list[str]:
        """The names of the series and of the other outputs, in order."""
        names: list[str] = []
        end = 0
        for each in self.series:
            names += [*self.outputs[end : each.first], each.name]
            end = each.outputs.stop
        return [*names, *self.outputs[end:]]

    def only_series(self) -> Series:
        if len(names := self.entries()) > 1 and self.series:
            raise ValueError(
                f"the fit has {listed(names)}; take one curve, as post[{self.series[0].name!r}]"
            )
        if not self.series:
            raise ValueError("the fit has no positions; give them to `fit`")
        return self.series[0]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.outputs)}
