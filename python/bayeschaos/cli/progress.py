"""A progress bar that shows only on a terminal, and only once the work has proved long."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], object]]:
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        desc=label, total=1.0, bar_format=layout, delay=0.5, miniters=0, leave=False, disable=None
    ) as bar:
        yield lambda done: bar.update(done - bar.n)
