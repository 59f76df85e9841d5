"""Maps of a picture: where participants needed many guesses, and where they added to the model."""

import io
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont
from sqlmodel import Session, col, select

from pixelguess.database.tables import Block, Participant
from pixelguess.results.loading import stored_trials
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.results.trial_table import TrialTable
from pixelguess.science.entropy import Floats
from pixelguess.science.stimuli.levels import greys
from pixelguess.science.stimuli.masks import Levels
from pixelguess.studies.edition import LoadedStudy, StudyCell

SIDE, KEY_HEIGHT, MOST_SPOTS_ACROSS = 768, 64, 128
RADII = (3.3, 9)


class Key(NamedTuple):
    """Each mark has the least mean that gets it, a name, a colour and a radius."""

    title: str
    marks: Sequence[tuple[float, str, str, float]]


# Colour and radius both differ, so grey print keeps the marks apart.
GUESSES = Key(
    "Guesses",
    (
        (1, "1", "#4a90c8", 0.35),
        (1.5, "2", "#f08030", 0.6),
        (2.5, "3-4", "#ffd040", 0.8),
        (4.5, "5+", "#ffffff", 1),
    ),
)
BITS_ADDED = Key(
    "Bits",
    (
        (-math.inf, "lost", "#4a90c8", 0.6),
        (-0.25, "0", "#b0b0b0", 0.3),
        (0.25, "0.25+", "#f08030", 0.75),
        (1, "1+", "#ffd040", 1),
    ),
)


def solved_trials(
    session: Session, study: LoadedStudy, cell: StudyCell, simulated: bool
) -> tuple[StudyTrials, TrialTable]:
    """The cell's players, and its trials that count and that a person solved."""
    players = select(Block.participant_id).filter_by(cell_id=cell.id)
    ours = (col(Participant.kind) == KINDS[simulated]) & col(Participant.id).in_(players)
    table = (trials := stored_trials(session, study, ours)).table().counted()
    return trials, table.where(table["solved"] & (table["cell"] == cell.id))


def shown(cell: StudyCell, table: TrialTable, values: ArrayLike) -> tuple[Levels, Floats]:
    """The picture's greys and the means of one value for each trial, to `draw`."""
    # A coefficient covers several pixels, and is marked in the middle of them.
    half, picture = np.uint32(cell.board.side // 2), cell.picture
    middles = (table["y"] + half) * picture.size + table["x"] + half
    return greys(picture.levels, picture.bits), means_by_spot(picture.size, middles, values)


def means_by_spot(size: int, targets: NDArray[np.uint32], values: ArrayLike) -> Floats:
    """NaN where nobody played. A large picture's pixels share spots."""
    across = min(size, MOST_SPOTS_ACROSS)
    row, column = (at * across // size for at in np.divmod(targets.astype(np.int64), size))
    spots = row * across + column
    total, trials = (np.bincount(spots, weights, across**2) for weights in (values, None))
    return np.asarray(total / np.where(trials, trials, np.nan)).reshape(across, across)


def draw(picture: Levels, means: Floats, key: Key, simulated: bool) -> bytes:
    """A PNG of the dimmed picture, with a dot on each spot that was played and the key below."""
    image = Image.new("RGB", (SIDE, SIDE + KEY_HEIGHT), "#202428")
    image.paste(Image.fromarray(picture // 2 + 12).resize((SIDE, SIDE), Image.Resampling.NEAREST))
    pen, step, played = ImageDraw.Draw(image), SIDE / len(means), ~np.isnan(means)
    # Dots shrink as they grow many, so that they never bury the picture.
    radius = float(np.clip(0.38 * SIDE / math.sqrt(played.sum() + 1), *RADII))
    marks = np.digitize(means, [least for least, *_ in key.marks]) * played
    for mark, (_, _, colour, scale) in enumerate(key.marks, 1):
        for y, x in ((np.argwhere(marks == mark) + 0.5) * step).tolist():
            pen.circle((x, y), radius * scale, colour)
    _key(pen, key if played.any() else Key("No trials yet", ()), simulated)
    image.save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()


def _key(pen: ImageDraw.ImageDraw, key: Key, simulated: bool) -> None:
    font, middle = ImageFont.load_default(30), SIDE + KEY_HEIGHT / 2
    pen.text((16, middle), key.title, "white", font, "lm")
    x = 56 + font.getlength(key.title)
    for _, name, colour, scale in key.marks:
        pen.circle((x, middle), 12 * scale, colour)
        pen.text((x + 20, middle), name, "white", font, "lm")
        x += 64 + font.getlength(name)
    if simulated:
        pen.text((SIDE - 16, middle), "simulated", "#ffd040", font, "rm")
