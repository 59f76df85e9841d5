"""Where in a picture participants needed many guesses."""

import io
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from sqlmodel import Session, col, select

from pixelguess.database.tables import Block, Participant
from pixelguess.results.loading import stored_trials
from pixelguess.results.study_trials import KINDS
from pixelguess.science.stimuli.masks import Levels
from pixelguess.studies.edition import LoadedStudy, StudyCell

SIDE, KEY_HEIGHT, MOST_SPOTS_ACROSS = 768, 64, 128
# The least mean number of guesses, its name, colour and radius. Both rise, so grey print keeps it.
MARKS = (
    (1, "1", "#4a90c8", 0.35),
    (1.5, "2", "#f08030", 0.6),
    (2.5, "3-4", "#ffd040", 0.8),
    (4.5, "5+", "#ffffff", 1),
)
RADII = (3.3, 9)


def solved_trials(
    session: Session, study: LoadedStudy, cell: StudyCell, simulated: bool
) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """The target and the guess count of each trial that counts and that a person solved."""
    players = select(Block.participant_id).filter_by(cell_id=cell.id)
    ours = (col(Participant.kind) == KINDS[simulated]) & col(Participant.id).in_(players)
    table = stored_trials(session, study, ours).table().counted()
    table = table.where(table["solved"] & (table["cell"] == cell.id))
    # A coefficient covers several pixels, and is marked in the middle of them.
    half = np.uint32(cell.board.side // 2)
    middles = (table["y"] + half) * cell.picture.size + table["x"] + half
    return middles.astype(np.uint32), table["guess_count"]


def mean_guesses(
    size: int, targets: NDArray[np.uint32], guess_counts: NDArray[np.uint8]
) -> NDArray[np.float64]:
    """The mean at each spot, or 0 where nobody played. A large picture's pixels share spots."""
    across = min(size, MOST_SPOTS_ACROSS)
    row, column = (at * across // size for at in np.divmod(targets.astype(np.int64), size))
    spots = row * across + column
    total, trials = (np.bincount(spots, weights, across**2) for weights in (guess_counts, None))
    return np.asarray(total / np.maximum(trials, 1), np.float64).reshape(across, across)


def draw(greys: Levels, means: NDArray[np.float64], simulated: bool) -> bytes:
    """A PNG of the dimmed picture, with a dot on each spot that was played and a key below."""
    image = Image.new("RGB", (SIDE, SIDE + KEY_HEIGHT), "#202428")
    image.paste(Image.fromarray(greys // 2 + 12).resize((SIDE, SIDE), Image.Resampling.NEAREST))
    pen, step = ImageDraw.Draw(image), SIDE / len(means)
    # Dots shrink as they grow many, so that they never bury the picture.
    radius = float(np.clip(0.38 * SIDE / math.sqrt(np.count_nonzero(means) + 1), *RADII))
    marks = np.digitize(means, [least for least, *_ in MARKS])
    for mark, (_, _, colour, scale) in enumerate(MARKS, 1):
        for y, x in ((np.argwhere(marks == mark) + 0.5) * step).tolist():
            pen.circle((x, y), radius * scale, colour)
    _key(pen, played=bool(means.any()), simulated=simulated)
    image.save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()


def _key(pen: ImageDraw.ImageDraw, played: bool, simulated: bool) -> None:
    font, middle = ImageFont.load_default(30), SIDE + KEY_HEIGHT / 2
    pen.text((16, middle), "Guesses" if played else "No trials yet", "white", font, "lm")
    for place, (_, name, colour, scale) in enumerate(MARKS if played else ()):
        pen.circle((170 + 100 * place, middle), 12 * scale, colour)
        pen.text((190 + 100 * place, middle), name, "white", font, "lm")
    if simulated:
        pen.text((SIDE - 16, middle), "simulated", "#ffd040", font, "rm")
