"""Keeping a service under load, and checking afterwards that it lost nothing."""

import asyncio
import threading
from contextlib import contextmanager, nullcontext

import pytest
from sqlalchemy import text

from pixelguess.exports.recompute import recompute
from tests.support import eventually
from tests.support.crowd import Crowd

DESIGN = {"trials_per_block": 30, "catch_trials": 2, "exclude_cheats": True, "onboarding": True}


def stored_guesses(service):
    with service.database() as database:
        query = "SELECT participant_id, trial, attempt, level, correct FROM guess"
        return sorted(map(tuple, database.execute(text(query))))


def more_guesses(crowd, count=200):
    target = len(crowd.acknowledged) + count
    eventually(lambda: len(crowd.acknowledged) >= target)


@contextmanager
def under_load(service, lab, port=None, prefix="", beside=None):
    """Twenty players keep playing through the block. Afterwards nothing may be lost or doubled."""
    crowd = Crowd(port or service.port, lab.study(**DESIGN), think=0.04, prefix=prefix)
    failures = []

    async def play():
        try:
            async with await beside() if beside else nullcontext():
                await asyncio.gather(*(crowd.keep_playing() for _ in range(20)))
        except Exception as error:
            failures.append(error)

    players = threading.Thread(target=asyncio.run, args=[play()])
    players.start()
    try:
        more_guesses(crowd)
        yield crowd
        more_guesses(crowd)
    finally:
        crowd.running = False
        players.join()
    assert failures == []
    assert stored_guesses(service) == sorted(crowd.acknowledged)
    archive = service.folder / "archive.zip"
    results = lab.results(crowd.slug)
    archive.write_bytes(lab.request("GET", f"/studies/{crowd.slug}/archive.zip").content)
    [cell] = recompute(archive).summaries["person"].cells
    assert cell.histogram == results["cells"][0]["histogram"]
    assert vars(cell.upper) == pytest.approx(results["cells"][0]["upper"])
