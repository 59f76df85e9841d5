"""A light load generator: simulated players on keep-alive loopback connections.

It shares two cores with the server, so it writes HTTP itself and guesses by a simple rule.
"""

import asyncio
import base64
import random
import secrets
import time
from collections import Counter

import httptools
from pydantic_core import from_json, to_json

DISPLAY = {
    "scale": 5,
    "pixel_ratio": 1.25,
    "pixel_mm": None,
    "viewport_width": 1536,
    "viewport_height": 730,
    "input": "mouse",
    "away_ms": 0,
    "resumed": False,
}
OUTWARDS = [sorted(range(16), key=lambda level: abs(level - start)) for start in range(16)]


class Connection(asyncio.Protocol):
    def __init__(self):
        self.parser = httptools.HttpResponseParser(self)
        self.data_received = self.parser.feed_data
        self.reply, self.body = None, b""

    def connection_made(self, transport):
        self.transport = transport

    def connection_lost(self, _):
        if self.reply and not self.reply.done():
            self.reply.set_exception(ConnectionResetError())

    def on_body(self, body):
        self.body += body

    def on_message_complete(self):
        if not self.reply.done():
            self.reply.set_result((self.parser.get_status_code(), self.body))

    def send(self, request):
        self.reply, self.body = asyncio.get_running_loop().create_future(), b""
        self.transport.write(request)
        return self.reply


class Crowd:
    """Like the page, a player sends a request again after an outage or a 503.

    `acknowledged` holds (participant, trial, attempt, level, verdict) for each answered guess.
    """

    def __init__(self, port, slug, think=0, prefix=""):
        self.port, self.slug, self.think, self.prefix = port, slug, think, prefix
        self.running, self.acknowledged, self.waits, self.failures = True, [], [], Counter()

    async def keep_playing(self, delay=0):
        """One run after another, each as a new participant."""
        await asyncio.sleep(delay)
        player = Player(self)
        while self.running:
            await player.play(await player.arrive())
        player.close()


class Player:
    def __init__(self, crowd, token=""):
        self.crowd, self.connection, self.token = crowd, None, token

    async def arrive(self):
        """The page, consent, the checks if there are any, and so the first tile."""
        slug = self.crowd.slug
        await self._call("GET", f"/s/{slug}")
        application = {"consent": True, "join_key": secrets.token_urlsafe(16)}
        joined = await self._api("POST", f"/studies/{slug}/participants", application)
        self.token, state = joined["token"], joined["next"]
        while state["state"] == "onboarding":
            check = {"check": state["check"], "attempt": 1, "passed": True}
            state = await self._api("POST", "/play/checks", check)
        return state

    async def answer(self, question, answer):
        await self._api("POST", "/play/answers", {"question": question, "answer": answer})

    async def play(self, state):
        crowd, id = self.crowd, int(self.token.split(".")[0])
        while crowd.running and state["state"] == "playing":
            if shown := state.get("tile"):
                tile, size = bytearray(base64.b64decode(shown["levels"])), shown["size"]
            trial = state["trial"]
            at, attempt = trial["y"] * size + trial["x"], len(trial["wrong"]) + 1
            mean = (tile[at - 1] + tile[at + 1] + tile[at - size] + tile[at + size] + 2) // 4
            level = OUTWARDS[mean][attempt - 1]
            if crowd.think:
                await asyncio.sleep(crowd.think * random.uniform(0.5, 1.5))
            guess = {"trial": trial["number"], "attempt": attempt, "level": level}
            guess["elapsed_ms"], guess["display"] = 1500, DISPLAY
            sent = time.perf_counter()
            verdict = await self._api("POST", "/play/guesses", guess)
            crowd.waits.append(time.perf_counter() - sent)
            crowd.acknowledged.append((id, trial["number"], attempt, level, verdict["correct"]))
            tile[at], state = level, verdict["next"]

    def close(self):
        if self.connection:
            self.connection.transport.close()

    async def _api(self, method, path, body):
        return from_json(await self._call(method, f"/api/v1{path}", to_json(body)))

    async def _call(self, method, path, body=b""):
        request = (
            f"{method} {self.crowd.prefix}{path} HTTP/1.1\r\nHost: 127.0.0.1:{self.crowd.port}\r\n"
            f"Authorization: Bearer {self.token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        ).encode() + body
        for _ in range(600):
            try:
                if self.connection is None or self.connection.transport.is_closing():
                    connect = asyncio.get_running_loop().create_connection
                    _, self.connection = await connect(Connection, "127.0.0.1", self.crowd.port)
                status, reply = await self.connection.send(request)
            except OSError as error:
                status, self.connection = type(error).__name__, None
            else:
                if status < 300:
                    return reply
                assert status in (429, 502, 503, 504), (status, reply)
            self.crowd.failures[status] += 1
            await asyncio.sleep(0.2)
        raise TimeoutError(f"{method} {path} was never answered")
