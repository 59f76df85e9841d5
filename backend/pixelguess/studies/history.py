"""Every edition of a study: when it was made, what it changed, and how many joined under it."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlmodel import Session, col, func, select

from pixelguess.database.tables import Edition, Participant, Study
from pixelguess.studies import changes
from pixelguess.studies.changes import Change
from pixelguess.studies.protocol import Protocol

# Marks the stored protocol of an edition that began by reopening a closed study.
REOPENED = "reopened"


@dataclass(frozen=True)
class PastEdition:
    number: int
    made_at: datetime
    after_opening: bool
    reopened: bool
    protocol: Protocol
    changes: list[Change]
    participants: int


def editions(session: Session, study: Study, kind: str = "person") -> list[PastEdition]:
    """Oldest first. Participants of `kind` are counted, unless they have withdrawn."""
    ours = select(Participant.edition, func.count()).filter_by(study_id=study.id, kind=kind)
    joined = dict(session.exec(ours.group_by(col(Participant.edition))).all())
    rows = select(Edition).filter_by(study_id=study.id).order_by(col(Edition.number))
    past: list[PastEdition] = []
    for row in session.exec(rows):
        protocol = Protocol.stored(row.protocol)
        edition = PastEdition(
            number=row.number,
            made_at=datetime.fromtimestamp(row.created_at, UTC),
            after_opening=bool(past and study.opened_at and row.created_at > study.opened_at),
            reopened=REOPENED in row.protocol,
            protocol=protocol,
            changes=changes.between(past[-1].protocol, protocol) if past else [],
            participants=joined.get(row.number, 0),
        )
        past.append(edition)
    return past
