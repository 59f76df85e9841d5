import asyncio
import threading

import pytest

from pixelguess.database.group_commit import GroupCommit
from pixelguess.errors import Busy


def test_what_arrives_during_a_commit_shares_the_next_up_to_the_capacity():
    batches, may_commit = [], threading.Event()

    def store(batch):
        batches.append(batch)
        may_commit.wait(10)
        return [ValueError("odd") if item % 2 else item * 10 for item in batch]

    async def scenario():
        writer = GroupCommit(store, capacity=3)
        first = writer.submit(0)
        while not batches:
            await asyncio.sleep(0.001)
        rest = [writer.submit(item) for item in (1, 2, 4)]
        with pytest.raises(Busy):
            writer.submit(6)
        assert not first.done()
        rest.pop().cancel()
        may_commit.set()
        await writer.drain()
        return first.result(), type(rest[0].exception()), rest[1].result()

    assert asyncio.run(scenario()) == (0, ValueError, 20)
    assert batches == [[0], [1, 2, 4]]


def test_a_backlog_is_stored_in_order_in_batches_of_the_largest_size():
    batches = []

    async def scenario():
        writer = GroupCommit(lambda batch: batches.append(batch) or batch, largest=3, rest=4)
        return await asyncio.gather(*map(writer.submit, range(7)))

    assert asyncio.run(scenario()) == [*range(7)]
    assert batches == [[0, 1, 2], [3, 4, 5], [6]]
