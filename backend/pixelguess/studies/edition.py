"""One edition of a study, with its pictures. An edition never changes, so it is cached."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from cachetools import LRUCache
from sqlmodel import Session, col, select

from pixelguess.database.tables import Cell, Edition, Participant, Study
from pixelguess.errors import Invalid
from pixelguess.games import BOARDS, MOVES, Board, Move
from pixelguess.games.condition import Condition
from pixelguess.science.players.attention import CATCH_BITS
from pixelguess.studies.groups import check_planned
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.recruiting import Recruiter
from pixelguess.studies.study_pictures import StudyPicture, as_in_study, scenes_of
from pixelguess.studies.texts import ATTENTION_CHECK, ON_A_STATED_DISPLAY, Texts
from pixelguess.wording import counted, listed

MOST_BITS_IN_PLAY, CACHED_BYTES = 6, 2**29
SECONDS_PER_TRIAL, SECONDS_PER_QUESTION, ONBOARDING_SECONDS = 5, 10, 150
MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class StudyCell:
    id: int
    picture: StudyPicture
    condition: Condition
    board: Board
    move: Move

    @classmethod
    def of(cls, id: int, picture: StudyPicture, condition: Condition, trials: int) -> "StudyCell":
        try:
            board = BOARDS[condition.board](picture, condition, trials)
        except ValueError as error:
            raise Invalid(f"{picture.name} does not suit {condition.name!r}: {error}.") from error
        return cls(id, picture, condition, board, MOVES[condition.move])


@dataclass(frozen=True, eq=False)
class LoadedStudy:
    id: int
    protocol: Protocol
    cells: dict[int, StudyCell]
    edition: int = 1
    # By edition, for those who joined before the recruiter last changed.
    former_recruiters: dict[int, Recruiter] = field(default_factory=dict)

    def recruiter_of(self, participant: Participant) -> Recruiter:
        return self.former_recruiters.get(participant.edition, self.protocol.recruiter)

    @cached_property
    def pictures(self) -> dict[StudyPicture, list[StudyCell]]:
        cells: dict[StudyPicture, list[StudyCell]] = {}
        for cell in self.cells.values():
            cells.setdefault(cell.picture, []).append(cell)
        return cells

    @cached_property
    def scenes(self) -> dict[StudyPicture, int]:
        return scenes_of(list(self.pictures))

    @cached_property
    def blocks_per_picture(self) -> int:
        """How many times one participant meets a picture."""
        design = self.protocol
        needed = math.ceil(design.blocks / len(set(self.scenes.values())))
        if needed == 1 and not design.nested:
            return 1
        return min(max(needed, len(design.conditions)), design.blocks)

    @property
    def minutes(self) -> int:
        design = self.protocol
        seconds = design.trials * SECONDS_PER_TRIAL + design.onboarding * ONBOARDING_SECONDS
        seconds += len(design.questions) * SECONDS_PER_QUESTION
        return math.ceil(seconds / 60)

    @cached_property
    def texts(self) -> Texts:
        protocol = self.protocol
        facts = {
            "title": protocol.title,
            "minutes": self.minutes,
            "trials": protocol.trials,
            "blocks": protocol.blocks_per_participant,
            "sittings": protocol.sessions,
            "sitting_minutes": math.ceil(self.minutes / protocol.sessions),
            "attention_check": ATTENTION_CHECK if protocol.catch_trials else "",
        }
        own = (ON_A_STATED_DISPLAY if protocol.display.stated else {}) | protocol.texts
        return Texts(protocol.language, own, facts)

    @property
    def depths(self) -> set[int]:
        """In bits, of all that is shown: the pictures, catch trials and the display check."""
        checked = self.protocol.catch_trials or self.protocol.onboarding
        return {picture.bits for picture in self.pictures} | ({CATCH_BITS} if checked else set())

    @property
    def can_nest(self) -> bool:
        return all(cell.board.nests and cell.condition.panel == 1 for cell in self.cells.values())

    def check(self) -> None:
        """Refuse a design that some participant could not play through."""
        if self.blocks_per_picture > 1 and not self.can_nest:
            raise Invalid(
                "With a panel, a hole, a region, uncovering or another basis, a picture can be met "
                "only once. Turn nesting off, and have no more blocks than scenes."
            )
        for picture in self.pictures:
            if picture.bits > MOST_BITS_IN_PLAY:
                raise Invalid(
                    f"{picture.name} has {picture.bits} bits; people can play at most "
                    f"{MOST_BITS_IN_PLAY}. Prepare it again with fewer."
                )
            self._check_enough_deleted(picture)
        check_planned(self)
        self.protocol.display.check(self.protocol.pixel_mm, self.depths)

    def _check_enough_deleted(self, picture: StudyPicture) -> None:
        boards, visits = [cell.board for cell in self.pictures[picture]], self.blocks_per_picture
        repeated = sorted(boards * math.ceil(visits / len(boards)), key=Board.most_trials)
        # A block also has to hide the targets of the less deleted blocks that follow it.
        for blocks, board in enumerate(repeated[:visits], 1):
            needed = blocks * self.protocol.trials_per_block
            if needed > (available := board.most_trials()):
                nested = f", counting the {blocks} blocks nested on it" if blocks > 1 else ""
                raise Invalid(
                    f"Condition {board.condition.name!r} has {available} deleted pixels to guess "
                    f"in {picture.name}, but the design needs {needed} trials{nested}. "
                    "Delete more pixels or ask for fewer trials."
                )


def assemble(
    study_id: int, protocol: Protocol, pictures: list[StudyPicture], cell_ids: Sequence[int] = ()
) -> LoadedStudy:
    """Cells run through each picture's conditions in turn. Unstored ones are numbered from 0."""
    pairs = [(picture, condition) for picture in pictures for condition in protocol.conditions]
    ids = cell_ids or range(len(pairs))
    cells, unsuited = dict[int, StudyCell](), dict[StudyPicture, Invalid]()
    for id, (picture, condition) in zip(ids, pairs, strict=True):
        try:
            cells[id] = StudyCell.of(id, picture, condition, protocol.trials_per_block)
        except Invalid as error:
            unsuited.setdefault(picture, error)
    if unsuited:
        first, *others = unsuited
        raise Invalid(f"{unsuited[first]}{_also_unsuited([each.name for each in others])}")
    return LoadedStudy(study_id, protocol, cells)


def _also_unsuited(names: list[str]) -> str:
    """So that a researcher need not learn of them one by one."""
    more = [counted(len(names) - MOST_NAMED, "other")] * (len(names) > MOST_NAMED)
    return f" Check {listed(names[:MOST_NAMED] + more)} too." if names else ""


def protocol_of(session: Session, study: Study) -> Protocol:
    return Protocol.stored(session.get_one(Edition, (study.id, study.edition)).protocol)


def _former_recruiters(session: Session, study: Study) -> dict[int, Recruiter]:
    """Each as it stood when it was replaced, so a code that was put right reaches earlier people.

    If the study goes back to a recruiter, that may be another listing there, with other codes.
    """
    rows = select(Edition).filter_by(study_id=study.id).where(Edition.number <= study.edition)
    recruiters = {
        row.number: Protocol.stored(row.protocol).recruiter
        for row in session.exec(rows.order_by(col(Edition.number)))
    }
    present, former = recruiters[study.edition], dict[int, Recruiter]()
    for way_in, editions in groupby(recruiters, lambda number: recruiters[number].way_in):
        numbers = list(editions)
        # Visitors to an open link cannot be told apart, so they all get its present exits.
        if way_in != present.way_in or (present.id_parameter and study.edition not in numbers):
            former |= dict.fromkeys(numbers, recruiters[numbers[-1]])
    joined = select(Participant.edition).filter_by(study_id=study.id, kind="person").distinct()
    return {number: former[number] for number in session.exec(joined) if number in former}


def _bytes_held(entry: tuple[object, LoadedStudy]) -> int:
    return 2**20 + sum(each.levels.nbytes + each.greys.nbytes for each in entry[1].pictures)


# By study id, with only the edition that was last asked for.
cache: LRUCache[int, tuple[object, LoadedStudy]] = LRUCache(CACHED_BYTES, _bytes_held)
_lock = threading.Lock()


def load(session: Session, study: Study) -> LoadedStudy:
    stamp = study.edition, study.edited_at
    with _lock:
        held_stamp, held = cache.get(study.id, (None, None))
    if held is None or held_stamp != stamp:
        held = _read(session, study)
        with _lock:
            cache[study.id] = stamp, held
    return held


def _read(session: Session, study: Study) -> LoadedStudy:
    protocol = protocol_of(session, study)
    cells = session.exec(select(Cell.id).filter_by(study_id=study.id).order_by(col(Cell.id))).all()
    assembled = assemble(study.id, protocol, as_in_study(session, study, protocol), cells)
    former = _former_recruiters(session, study)
    return replace(assembled, edition=study.edition, former_recruiters=former)
