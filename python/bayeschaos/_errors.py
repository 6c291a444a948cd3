"""Errors and warnings. The core raises the first two."""


class RowError(ValueError):
    """A bad value in one row, counted from 0."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row = row
        self.cause = cause

    def __str__(self) -> str:
        return f"row {self.row}: {self.cause}"


class NumericalError(ArithmeticError):
    """The arguments were valid, but the arithmetic broke down."""


class FailedRunsWarning(UserWarning):
    """Runs whose output is NaN were left out."""
