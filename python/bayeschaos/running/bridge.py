"""A simulator behind a UM-Bridge model server."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bayeschaos._arrays import Array, floats
from bayeschaos._names import listed
from bayeschaos.running.fingerprint import Part


class UMBridge:
    """A function from (points, inputs) to the outputs. It needs the extra `bayeschaos[umbridge]`.

    The inputs fill the model's input vectors in order, and its output vectors are joined likewise.

    model: its name, if the server has several. config: passed on with every call.
    """

    def __init__(
        self, url: str, model: str | None = None, config: Mapping[str, Any] | None = None
    ) -> None:
        if not isinstance(url, str) or not url.startswith(("http://", "https://")):
            raise ValueError(f"a server's address is like 'http://localhost:4242', not {url!r}")
        self._url, self._name, self._config = url.rstrip("/"), model, dict(config or {})
        try:
            self._settings = json.dumps(self._config, sort_keys=True)
        except TypeError as error:
            raise ValueError(f"the config is sent as JSON: {error}") from None

    def __call__(self, X: Any) -> Array:
        """(points,) for one output, or else (points, outputs)."""
        model = self._connect()
        ends = np.cumsum(model.get_input_sizes(self._config))
        rows = []
        for point in np.atleast_2d(floats(X, "X")):
            vectors = [part.tolist() for part in np.split(point, ends[:-1])]
            try:
                rows.append([y for vector in model(vectors, self._config) for y in vector])
            except ValueError:  # the reply is no JSON
                raise ValueError("the server's model raised an error, or gave NaN") from None
        values = floats(rows, "the server's outputs")
        return values[:, 0] if values.shape[1] == 1 else values

    def _connect(self) -> Any:
        try:
            import umbridge
        except ImportError:
            raise ValueError("a UM-Bridge server needs the extra bayeschaos[umbridge]") from None
        try:
            names = umbridge.supported_models(self._url)
        except (OSError, KeyError, TypeError, RuntimeWarning):
            raise ConnectionError(f"no UM-Bridge server answers at {self._url}") from None
        name = names[0] if self._name is None and len(names) == 1 else self._name
        if name not in names:
            raise ValueError(f"the model must be one of the server's: {listed(names)}")
        return umbridge.HTTPModel(self._url, name)

    def _check(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        model = self._connect()
        sizes = model.get_input_sizes(self._config), model.get_output_sizes(self._config)
        for what, names, size in zip(("inputs", "outputs"), (inputs, outputs), sizes, strict=True):
            if sum(size) != len(names):
                raise ValueError(
                    f"the server's model has {sum(size)} {what}, and the study has {listed(names)}"
                )

    def _simulator_parts(self) -> Iterator[Part]:
        yield Part("the server's address", self._url)
        yield Part("the model's name", str(self._name))
        yield Part("the model's config", self._settings)
