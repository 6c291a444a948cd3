"""Tables of points, at which nothing has been run."""

from pathlib import Path

from bayeschaos import Inputs, RowError
from bayeschaos._io.tables import Table, read_table
from bayeschaos.cli.levels import say_skipped


def read_points(path: Path, inputs: Inputs, others: list[str], decimal: str | None) -> Table:
    """The inputs' columns, and then those of `others`."""
    names = [*inputs, *others]
    table = read_table(
        path,
        names,
        defaults=inputs._fixed,
        units=inputs.units,
        decimal=decimal,
        may_be_empty=True,
        categories=inputs._categories,
    )
    say_skipped(table, path)
    try:
        inputs._core.check(table.values[:, : len(inputs)])
    except RowError as error:
        raise ValueError(f"{path}: row {table.rows[error.row]}: {error.cause}") from None
    return table
