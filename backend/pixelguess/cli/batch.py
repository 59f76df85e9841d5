"""The loop over files that the batch commands share."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from pixelguess.progress import counting

T = TypeVar("T")

# Each thread may hold a decoded picture, so more of them would cost too much memory.
THREADS = min(os.cpu_count() or 1, 4)


def each_file(
    paths: Iterable[Path], work: Callable[[Path], T], alone: bool = False
) -> Iterator[tuple[Path, T | ValueError]]:
    """Yield each path, in order, with what `work` returned or the ValueError that it raised.

    Only a few files are in hand at a time. A terminal gets a progress bar on stderr, and what
    the caller prints meanwhile appears above it. If `alone`, they are worked on one at a time.
    """
    files = list(paths)
    with counting("Pictures", len(files)) as advance:
        for each in zip(files, _outcomes(files, work, 1 if alone else THREADS), strict=True):
            yield each
            advance(1)


def _outcomes(
    files: list[Path], work: Callable[[Path], T], threads: int
) -> Iterator[T | ValueError]:
    with ThreadPoolExecutor(threads) as pool:
        started: deque[Future[T | ValueError]] = deque()
        for path in files:
            started.append(pool.submit(_attempt, work, path))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


def _attempt(work: Callable[[Path], T], path: Path) -> T | ValueError:
    try:
        return work(path)
    except ValueError as error:
        # A fresh error, because the traceback would keep the decoded picture alive.
        return ValueError(str(error))
