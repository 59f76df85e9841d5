"""The methods' sentences on what participants were shown, and how large."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sqlmodel import Session, col, func, select

from pixelguess.database.tables import Guess, Participant
from pixelguess.games import descriptions
from pixelguess.reports import screen
from pixelguess.science.stimuli.screens import arcmin_of
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture
from pixelguess.wording import listed

Sentences = Iterator[str]
_MARKERS = {"pixel": "a ring", "coefficient": "a square"}
# What stays in a single view while a choice is previewed, by board.
_REMINDERS = {"uncovering": "a caret below the target", "coefficients": "the square’s corners"}


class Size(NamedTuple):
    """A picture pixel's side over all guesses."""

    median: float
    least: float
    most: float

    def words(self, unit: str) -> str:
        median, least, most = (f"{value:.3g}" for value in self)
        usual = f"{median} {unit}"
        return usual if least == most else f"a median of {usual} (range {least} to {most})"


class Sizes(NamedTuple):
    """In CSS pixels, and in millimetres where those are known. None where nothing was recorded."""

    whole: Size | None = None
    closeup: Size | None = None
    whole_mm: Size | None = None
    closeup_mm: Size | None = None


def recorded_sizes(session: Session, study_id: int) -> Sizes:
    facts: list[Any] = [Guess.scale, Guess.closeup_scale, Guess.pixel_ratio, Guess.pixel_mm]
    query = select(func.count()).select_from(Guess).add_columns(*facts).join(Participant)
    query = query.filter_by(study_id=study_id, kind="person").where(col(Guess.scale) > 0)
    rows = np.array(session.execute(query.group_by(*facts)).all(), float).reshape(-1, 5)
    counts, whole, closeup, ratio, mm = np.where(rows > 0, rows, np.nan).T
    sides = whole / ratio, closeup / ratio, mm, mm * closeup / whole
    return Sizes(*(_size(side, counts) for side in sides))


def _size(sides: np.ndarray, counts: np.ndarray) -> Size | None:
    if not (known := np.isfinite(sides)).any():
        return None
    every = sides[known].repeat(counts[known].astype(int))
    return Size(*np.percentile(every, [50, 0, 100]).tolist())


def sentences(
    design: Protocol, pictures: Iterable[StudyPicture], simulated: bool, sizes: Sizes, invited: int
) -> Sentences:
    display = design.display
    if simulated:
        yield "Simulated participants were given the levels as numbers; people would see them"
        yield f"on {'our display' if display.stated else 'their own, uncalibrated sRGB displays'}."
        return
    if display.stated:
        yield from screen.described(display, {picture.bits for picture in pictures})
    else:
        # An invited observer may have sat at the lab's computer.
        whose = "" if invited else " their own,"
        yield f"Participants saw the levels as equally spaced greys in a web browser, on{whose}"
        yield "uncalibrated sRGB displays; luminance and viewing distance were not controlled."
    yield from _two_views(design) if design.closeup else _one_view(design)
    if any(condition.hole for condition in design.conditions):
        yield "Amber brackets marked the corners of the target’s hole."
    whose = "the whole picture’s " * design.closeup
    if size := display.pixel_size(design.pixel_mm):
        aim = (
            f"{design.pixel_mm:g} mm"
            if design.pixel_mm
            else f"{display.pixel_arcmin:g} minutes of arc"
        )
        yield f"As the nearest whole size to {aim}, {whose}pixels were drawn {size}."
    elif design.pixel_mm:
        yield f"They matched a bank card on screen to size {whose}pixels to about"
        yield f"{design.pixel_mm:g} mm."
    yield from _sizes(sizes, display.distance_cm)
    if design.onboarding:
        yield "A display check, instructions and practice came first."


def _marker(design: Protocol) -> str:
    units = (board.unit for board in descriptions.boards(design.conditions))
    return listed(dict.fromkeys(_MARKERS.get(unit, "a mark") for unit in units), "or")


def _two_views(design: Protocol) -> Sentences:
    yield "They saw the whole picture and, next to it, a close-up centred on the target, which"
    yield "enlarged the same pixels without interpolation. Each choice was previewed in both."
    yield f"In both, the target lay inside {_marker(design)}, and blinked whenever no choice was"
    yield "being previewed. Arrowheads outside the whole picture, and ticks on the close-up’s mark,"
    yield "gave its row and column. The marks were amber; the close-up’s turned red for a wrong"
    yield "guess, and both turned green at the end of a trial."
    if any(condition.board == "uncovering" for condition in design.conditions):
        yield f"In uncovering, the close-up also had {_REMINDERS['uncovering']} during a preview."


def _one_view(design: Protocol) -> Sentences:
    yield "They saw the whole picture, with no close-up. Until a choice was previewed, the target"
    yield f"blinked inside {_marker(design)}, to which guide lines led, both in amber."
    boards = (board.name for board in descriptions.boards(design.conditions))
    kept = [_REMINDERS[name] for name in boards if name in _REMINDERS]
    yield f"During a preview, only {listed(['arrowheads outside the picture', *kept])} remained."


def _measured(mm: Size, distance_cm: float | None) -> str:
    if not distance_cm:
        return mm.words("mm")
    angle = Size(*(arcmin_of(side, distance_cm) for side in mm))
    return f"{mm.words('mm')} and {angle.words('minutes of arc')}"


def _sizes(sizes: Sizes, distance_cm: float | None) -> Sentences:
    views = {
        "in the whole picture": (sizes.whole, sizes.whole_mm),
        "in the close-up": (sizes.closeup, sizes.closeup_mm),
    }
    clauses = [
        css.words("CSS pixels") + (f", or {_measured(mm, distance_cm)}, " if mm else " ") + where
        for where, (css, mm) in views.items()
        if css
    ]
    if clauses:
        yield f"Over all recorded guesses, a picture pixel’s side was {', and '.join(clauses)}."
