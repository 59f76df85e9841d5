"""The objection to a band whose choices look the same. It would measure eyesight, not entropy."""

from collections.abc import Iterator

import numpy as np

from pixelguess.games.coefficients import Coefficients, basis
from pixelguess.studies.edition import LoadedStudy

# In screen greys, of 255. A smaller step is drawn as one or two greys, or as none.
FAINTEST_STEP = 2.5


def faint_bands(study: LoadedStudy) -> Iterator[tuple[str, str]]:
    """A condition is judged on all its pictures together, so that one smooth picture may stay."""
    # A wanted gamma can bring the middle greys closer together.
    slope = np.ptp(study.protocol.display.greys[[64, 192]]) / 128
    for at, condition in enumerate(study.protocol.conditions):
        boards = (cell.board for cell in study.cells.values() if cell.condition == condition)
        steps = [board.steps() for board in boards if isinstance(board, Coefficients)]
        if steps and slope * np.median(np.concatenate(steps)) < FAINTEST_STEP:
            sentence = (
                f"In {basis(condition)}, most choices differ from the next by two screen greys or "
                "less on these pictures, so people could not tell them apart. Choose a coarser "
                "band, or prepare the pictures with fewer bits."
            )
            yield f"conditions.{at}.band", sentence
