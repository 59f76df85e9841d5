"""How much of a picture can be read off from elsewhere in it: mirror halves, repeats, lettering."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pixelguess.science.players.cheating import SURPRISE
from pixelguess.science.predictors import MODEL
from pixelguess.science.predictors.view import view_of
from pixelguess.science.stimuli.masks import Levels, Mask, Places, Region, Viewing

SAMPLE, FEWEST_SOUGHT, MOST_SOUGHT = 2000, 20, 100
# Small surroundings match letters, and large ones tell apart the places in a smooth picture.
NEAR, WIDE = 2, 4
PLACES_AT_A_TIME = 4096


def surprises_echoed(levels: Levels, bits: int, region: Region | None = None) -> float:
    """The share of the pixels that surprise the model which copying gets right.

    A pixel is copied from the other place whose surroundings, turned, mirrored or made negative,
    are most like its own. That gets a fifth right in a photograph, and all in a symmetric picture.
    If few surprise it, its hardest pixels stand in. With a `region`, only its pixels count.
    """
    places = _surprises(levels, bits, region)[:MOST_SOUGHT]
    if len(places) < FEWEST_SOUGHT:
        return 0.0
    sources = (levels, NEAR), (levels, WIDE), (2**bits - 1 - levels, WIDE)
    copies = (
        source.take(_most_alike(levels, places, source, radius)) for source, radius in sources
    )
    return max(float(np.mean(copy == levels.take(places))) for copy in copies)


def _surroundings(plane: Levels, places: Places, radius: int) -> Levels:
    """With shape (places, side, side), and 0 in the middle and past the edge."""
    windows = sliding_window_view(np.pad(plane, radius), (2 * radius + 1,) * 2)
    around = windows[np.divmod(places, len(plane))]
    around[:, radius, radius] = 0
    return np.asarray(around)


def _surprises(levels: Levels, bits: int, region: Region | None) -> Places:
    size, everything = len(levels), Viewing(deleted=1)
    count = min(SAMPLE, everything.most_trials(size, region))
    places = Mask(b"echoes", size, bits, everything, count, region=region).targets
    view = view_of(levels, bits, MODEL.looks(size, 0), np.divmod(places, size))
    played = MODEL.play(view, levels.take(places).astype(np.int16))
    costs = np.asarray(played.costs)
    # The model half sees a short repeat. It is never surprised there, yet a person can be surer.
    hardest = np.sort(costs)[-FEWEST_SOUGHT:].min()
    return places.compress((costs > SURPRISE) | (costs >= hardest))


def _most_alike(levels: Levels, places: Places, source: Levels, radius: int) -> Places:
    own = _surroundings(levels, places, radius)
    turned = [np.rot90(side, turns, (1, 2)) for side in (own, own[:, ::-1]) for turns in range(4)]
    # Whole numbers under 2^24 throughout, so float32 is exact and every machine agrees.
    sought = np.reshape(turned, (8, len(places), -1)).astype(np.float32)
    best, least = places.copy(), np.full(len(places), np.inf)
    for others in np.array_split(np.arange(levels.size), levels.size // PLACES_AT_A_TIME + 1):
        theirs = _surroundings(source, others, radius).reshape(len(others), -1).astype(np.float32)
        unlikeness = np.square(theirs).sum(axis=1) - 2 * (sought @ theirs.T).max(axis=0)
        unlikeness[places[:, None] == others] = np.inf
        nearer = unlikeness.min(axis=1) < least
        best[nearer] = others[unlikeness.argmin(axis=1)][nearer]
        least = np.minimum(least, unlikeness.min(axis=1))
    return best
