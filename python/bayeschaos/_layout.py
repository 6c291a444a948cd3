"""What a fit's results need in order to come back in the shapes and names that went in."""

from dataclasses import dataclass

from bayeschaos._arrays import whole
from bayeschaos._names import listed
from bayeschaos.inputs import Inputs


@dataclass(frozen=True)
class Layout:
    inputs: Inputs
    outputs: tuple[str, ...]
    flat: bool  # y was one-dimensional, so results have no axis for outputs
    threads: int

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.flat else (len(self.outputs),)

    @property
    def names(self) -> tuple[tuple[str, ...], ...]:
        return () if self.flat else (self.outputs,)

    def position(self, output: str | int | None) -> int:
        if output is None and len(self.outputs) == 1:
            return 0
        if output in self.outputs:
            return self.outputs.index(output)
        if output is None or isinstance(output, str):
            raise ValueError(f"name one of the outputs: {listed(self.outputs)}")
        if whole(output, "an output's position") >= len(self.outputs):
            raise ValueError(f"there is no output {output} among {len(self.outputs)}")
        return int(output)
