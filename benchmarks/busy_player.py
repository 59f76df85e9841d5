"""Simulated players who guess at a steady pace, in a process of their own.

A guess falls due every few milliseconds whether or not the last has been answered, and its wait
counts from then. A stall therefore delays as many guesses as it would in a real crowd.
"""

import asyncio
import gc
import multiprocessing
import time
from contextlib import contextmanager

import uvloop

from tests.support.crowd import Crowd, Player

GUESSES_A_SECOND, PLAYERS = 200, 50


class _Paced(Player):
    def __init__(self, crowd, due, waits):
        super().__init__(crowd)
        self._due, self._waits = due, waits

    async def keep_playing(self, state):
        while True:
            await self.play(state)
            state = await self.arrive()

    async def _api(self, method, path, body):
        if path != "/play/guesses":
            return await super()._api(method, path, body)
        due = await self._due.get()
        verdict = await super()._api(method, path, body)
        self._waits.append(time.perf_counter() - due)
        self._due.task_done()
        return verdict


async def _play(port, slug, pipe):
    crowd, due, waits = Crowd(port, slug), asyncio.Queue(), []
    players = [_Paced(crowd, due, waits) for _ in range(PLAYERS)]
    async with asyncio.TaskGroup() as playing:
        for player in players:
            playing.create_task(player.keep_playing(await player.arrive()))
        while True:
            pipe.send((waits, crowd.failures.total()))
            await asyncio.to_thread(pipe.recv)
            waits.clear()
            crowd.failures.clear()
            while not pipe.poll():
                due.put_nowait(time.perf_counter())
                await asyncio.sleep(1 / GUESSES_A_SECOND)
            pipe.recv()
            await due.join()


def _main(*arguments):
    gc.disable()  # its pauses would count as the server's
    uvloop.run(_play(*arguments))


class Players:
    def __init__(self, pipe):
        self._pipe = pipe
        pipe.recv()

    def start(self):
        self._pipe.send("start")

    def stop(self):
        """Each guess's wait in seconds, and how many requests had to be sent again."""
        self._pipe.send("stop")
        return self._pipe.recv()


@contextmanager
def steady_players(port, slug):
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_main, args=(port, slug, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        yield Players(ours)
    finally:
        process.kill()
