"""Simulated participants, who see only what a browser sees, and a crowd of them over HTTP."""

import asyncio
import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import httpx
import numpy as np

from pixelguess.games import BOARDS, MOVES, Move, Tile
from pixelguess.science.stimuli.masks import Levels

AT_ONCE = 16
RETRIES = 30


def draw_skill(rng: np.random.Generator) -> float:
    return rng.uniform(0.2, 1)


def passed(state: Mapping[str, Any]) -> dict[str, Any]:
    """A player's answer to the check of a play state."""
    return {"check": state["check"], "attempt": state["attempt"], "passed": True}


def tries(
    tile: Tile, move: Move, trial: Mapping[str, Any], skill: float | None, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """A player's guesses at the trial of a play state, for as long as they miss.

    No `skill` clicks at random.
    """
    if skill is None:
        order = rng.permutation(2**tile.bits).tolist()
    else:
        order = BOARDS[tile.board].simulated_order(tile, trial["x"], trial["y"], rng, skill)
    untried = [level for level in order if level not in trial["wrong"]]
    for attempt, answer in enumerate(move.simulated(untried), len(trial["wrong"]) + 1):
        elapsed_ms = int(rng.lognormal(7.5, 0.4))
        yield {"trial": trial["number"], "attempt": attempt, "elapsed_ms": elapsed_ms} | answer


async def _call(http: httpx.AsyncClient, token: str, path: str, body: Any = None) -> Any:
    """Every participant route can be sent again, so an outage is simply waited out."""
    request = http.build_request(
        "POST" if body else "GET", path, json=body, headers={"Authorization": f"Bearer {token}"}
    )
    for _ in range(RETRIES):
        try:
            reply = await http.send(request)
        except httpx.TransportError:
            pass
        else:
            if reply.status_code < 500:
                return reply.raise_for_status().json()
        await asyncio.sleep(1)
    raise ConnectionError(f"{request.url} has not answered in {RETRIES} tries")


async def play(
    http: httpx.AsyncClient, token: str, skill: float | None, rng: np.random.Generator
) -> int:
    """Play one run to its end, and give the number of guesses."""
    state, guesses = await _call(http, token, "/play"), 0
    while state["state"] == "onboarding":
        state = await _call(http, token, "/play/checks", passed(state))
    while state["state"] == "playing":
        if sent := state.get("tile"):
            tile, move = _tile(sent), MOVES[sent["move"]]
        for guess in tries(tile, move, trial := state["trial"], skill, rng):
            verdict = await _call(http, token, "/play/guesses", guess)
            if move.ends_trial(verdict["correct"]):
                break
        tile.levels[trial["y"], trial["x"]] = verdict.get("truth", guess["level"])
        state, guesses = verdict["next"], guesses + guess["attempt"]
    return guesses


def _tile(sent: dict[str, Any]) -> Tile:
    def squares(encoded: str, side: int) -> Levels:
        return np.frombuffer(bytearray(base64.b64decode(encoded)), np.uint8).reshape(-1, side, side)

    patches = sent.get("candidates")
    candidates = squares(patches["greys"], patches["side"]) if patches else None
    [levels] = squares(sent["levels"], sent["size"])
    return Tile(sent["board"], levels, sent["bits"], candidates, sent.get("hole", 0))


async def play_crowd(
    http: httpx.AsyncClient,
    tokens: Sequence[str],
    clickers: float = 0,
    seed: int = 0,
    on_finish: Callable[[], object] = lambda: None,
) -> int:
    """Play many runs, of unequal skill, with a fraction of random `clickers`."""
    slots = asyncio.Semaphore(AT_ONCE)

    async def one(place: int, token: str) -> int:
        rng = np.random.default_rng([seed, place])
        skill = None if place < round(clickers * len(tokens)) else draw_skill(rng)
        async with slots:
            guesses = await play(http, token, skill, rng)
        on_finish()
        return guesses

    return sum(await asyncio.gather(*map(one, range(len(tokens)), tokens)))
