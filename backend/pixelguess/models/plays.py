"""A model's probabilities, in the one form in which they are uploaded, stored and archived."""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, Field, model_validator

from pixelguess.fields import LARGEST_INTEGER
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.predictors.models import Probabilities
from pixelguess.studies.edition import MOST_BITS_IN_PLAY

NUMBER = np.dtype("<f4")
MOST_PLAYS_IN_A_PART = 500


class Play(BaseModel, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64"):
    """A model's probabilities for consecutive scored trials of one block."""

    participant: int = Field(ge=1, le=LARGEST_INTEGER)
    trial: int = Field(ge=1, le=LARGEST_INTEGER, description="The number of the first")
    bits: int = Field(ge=1, le=MOST_BITS_IN_PLAY)
    probabilities: bytes = Field(
        min_length=1, description="Base64 of little-endian 32-bit floats: 2^bits for each trial"
    )

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if len(self.probabilities) % (NUMBER.itemsize << self.bits):
            raise ValueError(f"each trial takes {2**self.bits} probabilities of 4 bytes")
        return self

    @property
    def rows(self) -> Probabilities:
        return np.frombuffer(self.probabilities, NUMBER).reshape(-1, 2**self.bits)

    @property
    def trials(self) -> range:
        count = len(self.probabilities) // (NUMBER.itemsize << self.bits)
        return range(self.trial, self.trial + count)

    def without(self, trials: Container[int]) -> Iterator[Self]:
        """The stretches that are left."""
        for dropped, (first, *others) in groupby(self.trials, trials.__contains__):
            if not dropped:
                rows = self.rows[first - self.trial :][: 1 + len(others)]
                yield self.model_copy(update={"trial": first, "probabilities": rows.tobytes()})


class Lookup:
    """One model's plays at one bit depth, by participant and trial."""

    def __init__(self, plays: Sequence[Play], bits: int) -> None:
        own = [play for play in plays if play.bits == bits]
        counts = np.array([len(play.trials) for play in own], int)
        firsts = _keys([play.participant for play in own], [play.trial for play in own])
        keys = np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        self._keys, self._places = np.unique(keys, return_index=True)
        content = b"".join(play.probabilities for play in own)
        self._rows = np.frombuffer(content, NUMBER).reshape(-1, 2**bits)

    def find(self, table: TrialTable) -> tuple[NDArray[np.bool_], Probabilities]:
        """Which of the trials it has played, and its probabilities for those."""
        wanted = _keys(table["participant"], table["trial"])
        at = np.searchsorted(self._keys, wanted)
        played = np.append(self._keys, 0)[at] == wanted
        return played, self._rows[self._places[at[played]]]


def _keys(participants: ArrayLike, trials: ArrayLike) -> NDArray[np.int64]:
    return np.asarray(np.asarray(participants, np.int64) << 32 | np.asarray(trials, np.int64))
