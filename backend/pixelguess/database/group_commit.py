"""Concurrent requests sharing one commit."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from sqlalchemy.exc import OperationalError

from pixelguess.errors import Busy

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Store = Callable[[list[Item]], Sequence[Outcome | Exception]]
# Longer than a page waits before it tries again.
FAILURE_SECONDS = 10
LONGEST_REST = 0.06


class GroupCommit(Generic[Item, Outcome]):
    """One thread stores whatever arrived during its last commit.

    `store` commits a batch and gives an outcome for each item. An outcome that is an exception is
    raised to that item's caller alone.

    A batch has at most `largest` items. Between two that are not full it rests `rest` times as long
    as the first took, so that a steady stream shares commits too, and the more so on a busy server.
    """

    def __init__(
        self,
        store: Store[Item, Outcome],
        capacity: int = 2000,
        largest: int = 2000,
        rest: float = 0,
    ) -> None:
        self._store = store
        self._capacity, self._largest, self._rest = capacity, largest, rest
        self._rest_ends = 0.0
        self._waiting: list[tuple[Item, asyncio.Future[Outcome]]] = []
        self._writer: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "group-commit")
        self._failing_until = 0.0

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @property
    def refusing(self) -> bool:
        """Whether it is full, or the database has lately failed its last commit."""
        return self.waiting >= self._capacity or time.monotonic() < self._failing_until

    def submit(self, item: Item) -> asyncio.Future[Outcome]:
        if self.waiting >= self._capacity:
            raise Busy("The server is at capacity. Send the same request again shortly.")
        future: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._writer is None:
            self._writer = asyncio.create_task(self._write())
        return future

    async def drain(self) -> None:
        if self._writer:
            await self._writer
        self._thread.shutdown()

    async def _write(self) -> None:
        while self._waiting:
            if (rest := self._rest_ends - time.monotonic()) > 0 and self.waiting < self._largest:
                await asyncio.sleep(rest)
            batch, self._waiting = self._waiting[: self._largest], self._waiting[self._largest :]
            began = time.monotonic()
            outcomes = await self._commit([item for item, _ in batch])
            if len(batch) < self._largest:
                ended = time.monotonic()
                self._rest_ends = ended + min(self._rest * (ended - began), LONGEST_REST)
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
        self._writer = None

    async def _commit(self, items: list[Item]) -> Sequence[Outcome | Exception]:
        try:
            outcomes = await asyncio.wrap_future(self._thread.submit(self._store, items))
        except Exception as error:
            if isinstance(error, OperationalError):  # not what one odd request can cause
                self._failing_until = time.monotonic() + FAILURE_SECONDS
            return [error] * len(items)
        self._failing_until = 0
        return outcomes
