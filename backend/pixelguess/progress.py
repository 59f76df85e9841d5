"""A progress bar for long work that a script or a command waits for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


@cache
def _console() -> "Console":
    """Bars can lie one within another only on the same console."""
    from rich.console import Console

    return Console(stderr=True, soft_wrap=True)


@contextmanager
def counting(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives the function that advances it. Only a terminal shows it, on stderr."""
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=_console(),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=total < 2 or not _console().file.isatty(),
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)
