"""Where in a picture participants needed many guesses."""

import io
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from sqlmodel import Session, col, select

from pixelguess.database.tables import Block, Participant
from pixelguess.results.ledger import Ledger
from pixelguess.results.machines import TRIAL
from pixelguess.results.refresh import KINDS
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
    session: Session, study: LoadedStudy, cells: Sequence[StudyCell], simulated: bool
) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """The target and the guess count of each trial that counts in some cells of one picture."""
    ids = {cell.id: cell for cell in cells}
    players = select(Block.participant_id).where(col(Block.cell_id).in_(ids))
    ours = (col(Participant.kind) == KINDS[simulated]) & col(Participant.id).in_(players)
    ledger = Ledger.stored(session, study, ours)
    ledger.read_machines(session, ours)
    pixels, guess_counts = [np.empty(0, np.uint32)], bytearray()
    for entry in ledger.entries.values():
        for block in entry.blocks():
            if block.cell in ids and block.machine and not block.excluded:
                trials = np.frombuffer(block.machine, TRIAL, len(block.guess_counts))
                pixels.append(_middles(ids[block.cell], trials["target"]))
                guess_counts += block.guess_counts
    return np.concatenate(pixels), np.frombuffer(guess_counts, np.uint8)


def _middles(cell: StudyCell, targets: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The pixel in the middle of each target, since a coefficient covers several."""
    size, across = cell.picture.size, len(cell.board.levels)
    row, column = ((2 * at + 1) * size // (2 * across) for at in np.divmod(targets, across))
    return np.asarray(row * size + column, np.uint32)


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
