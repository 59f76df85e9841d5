"""What `Client.add_model` does with a study's archive."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from pixelguess.exports.reading import Archive, Reader, opened
from pixelguess.models.plays import MOST_PLAYS_IN_A_PART, Play
from pixelguess.replay.playing import plays
from pixelguess.replay.trials import Trial, counted_blocks, counted_trials
from pixelguess.results.study_trials import KINDS
from pixelguess.science.predictors.models import Model, answers

# As base64, a part with one more play still fits a request. A slow model loses little if stopped.
BYTES_IN_A_PART, SECONDS_FOR_A_PART = 400_000, 30
# So many trials of each condition tell a model from the one that had its name. Two processors
# differ by less.
TRIALS_PLAYED_AGAIN, SAME_WITHIN = 3, 1e-3
# Takes a method, a path under the study's models, and httpx's options.
Request = Callable[..., Any]
log = logging.getLogger(__name__)


def add(request: Request, archive: Archive, name: str, model: Model, replace: bool) -> int:
    """Gives the number of trials that it uploaded."""
    with opened(archive) as reader:
        id = {name: id for id, name in reader.models().items()}.get(name := name.strip())
        done: dict[int, list[range]] = defaultdict(list)
        if same := id is not None and not replace and _is_the_same(model, reader, id):
            for play in reader.plays(id):
                done[play.participant].append(play.trials)
        left = counted_trials(reader, KINDS) - sum(map(len, chain(*done.values())))
        made = plays(model, _trials(reader, done), max(left, 0))
        # The server is left as it is until the model has shown that it can play: a whole part,
        # if another is to be deleted for it. Otherwise one block, so that a refusal comes soon.
        if id is not None and not same:
            first = next(_parts(made), [])
            request("DELETE", f"/{id}")
            if not replace:
                log.warning("This model takes the place of “%s”, which answered otherwise.", name)
        else:
            first = list(islice(made, 1))
        id = id if same else request("POST", "", json={"name": name})["id"]
        parts = filter(None, chain([first], _parts(made)))
        return sum(_upload(request, f"/{id}/plays", part) for part in parts)


def _trials(reader: Reader, done: dict[int, list[range]]) -> Iterator[Trial]:
    """People's first, in case it is stopped."""
    for kind in KINDS:
        for block in counted_blocks(reader, [kind]):
            yield from block.trials(skipped=set(chain(*done.get(block.participant, ()))))


def _is_the_same(model: Model, reader: Reader, id: int) -> bool:
    """Otherwise one name would stand for two models, each on some of the trials."""
    again = list(_played_before(reader, id))
    now = (row for _, given in answers(model, [trial for trial, _ in again]) for row in given)
    pairs = zip(now, again, strict=True)
    return bool(again) and all(np.allclose(new, old, 0, SAME_WITHIN) for new, (_, old) in pairs)


def _played_before(reader: Reader, id: int) -> Iterator[tuple[Trial, Any]]:
    """Some uploaded trials, with what the model gave then. It may have changed in one game only."""
    before = {(play.participant, play.trial): play.rows[0].copy() for play in reader.plays(id)}
    taken = Counter[tuple[str, int]]()
    for block in counted_blocks(reader, KINDS):
        key, cell = (block.participant, block.table["trial"].item(0)), block.block.cell
        alike = cell.condition.name, cell.board.bits
        if key in before and taken[alike] < TRIALS_PLAYED_AGAIN:
            taken[alike] += 1
            yield next(block.trials()), before[key]


def _parts(made: Iterable[Play]) -> Iterator[list[Play]]:
    part, size, began = list[Play](), 0, time.monotonic()
    for play in made:
        part.append(play)
        size += len(play.probabilities)
        full = size >= BYTES_IN_A_PART or len(part) == MOST_PLAYS_IN_A_PART
        if full or time.monotonic() > began + SECONDS_FOR_A_PART:
            yield part
            part, size, began = [], 0, time.monotonic()
    if part:
        yield part


def _upload(request: Request, path: str, part: list[Play]) -> int:
    body = {"plays": [play.model_dump(mode="json") for play in part]}
    unknown = request("POST", path, json=body)["unknown_participants"]
    return sum(len(play.trials) for play in part if play.participant not in unknown)
