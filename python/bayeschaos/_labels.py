"""The labels of pandas' objects, which arrays do not have and which must not be ignored."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bayeschaos._names import listed


def row_labels(value: Any, what: str) -> list[tuple[str, Any]]:
    """The index of a frame or a series, or of each in a mapping, with a name for messages."""
    if isinstance(value, Mapping):
        return [pair for key in value for pair in row_labels(value[key], f"{what}[{key!r}]")]
    return [(what, value.index)] if hasattr(value, "iloc") else []


def check_rows(labels: Sequence[tuple[str, Any]]) -> None:
    """Rows are paired by position, which is wrong if their labels show another order."""
    distinct: list[tuple[str, Any]] = []
    for what, index in labels:
        if any(index.equals(other) for _, other in distinct):
            continue
        for first, other in distinct:
            shared = set(index) & set(other) if len(index) == len(other) else set()
            same = shared == set(index) == set(other)
            # The labels 0, 1, 2 ... may be pandas' own, and mean nothing.
            unlabelled = any(list(each) == list(range(len(each))) for each in (index, other))
            if shared and (same or not unlabelled):
                fault = "the same row labels in different orders" if same else "different rows"
                raise ValueError(
                    f"{first} and {what} have {fault} "
                    f"({listed(other, 3)}; and {listed(index, 3)}); use {what}.loc[{first}.index]"
                )
        distinct.append((what, index))


def check_alignment(**values: Any) -> None:
    check_rows([pair for what, value in values.items() for pair in row_labels(value, what)])


def names_in(value: Any) -> list[Any]:
    """The keys of a mapping or a series, or the columns of a frame, if they are names."""
    keys = list(value.keys()) if hasattr(value, "keys") else []
    return keys if any(isinstance(key, str) for key in keys) else []


def _places(keys: Sequence[Any], names: Sequence[str], what: str) -> Iterator[int]:
    if len(keys) != len(names) or set(keys) != set(names):
        raise ValueError(f"{what} is labelled {listed(keys)}, and must name {listed(names)}")
    return map({key: place for place, key in enumerate(keys)}.__getitem__, names)


def in_order(value: Any, names: Sequence[str], what: str) -> Any:
    """Its entries, or a frame's columns, in the order of these names, if it has any of them."""
    if not set(keys := names_in(value)) & set(names) and not isinstance(value, Mapping):
        return value
    places = list(_places(keys, names, what))
    if hasattr(value, "columns") and hasattr(value, "iloc"):
        return value.iloc[:, places]
    return [value[name] for name in names]


def rows_in_order(value: Any, names: Sequence[str], what: str) -> Any:
    """The same for a frame's rows."""
    if hasattr(value, "columns") and hasattr(value, "iloc"):
        return in_order(value.T, names, what).T
    return in_order(value, names, what)
