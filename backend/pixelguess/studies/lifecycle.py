"""Creating, editing, opening, pausing, closing and deleting a study."""

import re
import time
from typing import Literal

from sqlmodel import Session, col, delete, select, text

from pixelguess.accounts import audit
from pixelguess.database.tables import Account, Cell, Edition, Member, Participant, Result, Study
from pixelguess.errors import Conflict, Invalid, NotFound, Outdated
from pixelguess.pictures import library
from pixelguess.studies import changes, objections, study_pictures, texts
from pixelguess.studies.edition import LoadedStudy, assemble, load
from pixelguess.studies.protocol import SLUG, Design, Protocol
from pixelguess.studies.study_pictures import StudyPicture
from pixelguess.wording import listed

Status = Literal["draft", "open", "paused", "closed"]
_REACHED_FROM = {"open": {"draft", "paused"}, "paused": {"open"}, "closed": {"open", "paused"}}
TOUCH = text("UPDATE study SET revision = revision + 1 WHERE id = :id")
UNTOUCH = text("UPDATE study SET revision = revision - 1 WHERE id = :id")


def find(session: Session, slug: str) -> Study | None:
    if not re.fullmatch(SLUG, slug):
        return None
    return session.exec(select(Study).filter_by(slug=slug)).first()


def no_such_study(slug: str) -> NotFound:
    return NotFound(f"There is no study {slug[:100]!r}.")


def touch(session: Session, study_id: int) -> Study:
    """Mark the study's results as stale, and hold its lock until the transaction ends.

    Whatever changes a study or its runs does this first. Those changes therefore take turns,
    across processes, and revisions commit in order.
    """
    session.connection().execute(TOUCH, {"id": study_id})
    if study := session.get(Study, study_id, populate_existing=True):
        return study
    raise NotFound("The study has been deleted.")


def checked(
    session: Session,
    account: Account,
    protocol: Protocol,
    strict: bool = False,
    replacing: Study | None = None,
) -> LoadedStudy:
    """The study that a protocol would give, if it can be played and nothing speaks against it."""
    before = load(session, replacing) if replacing else None
    protocol.recruiter.complete(before.protocol.recruiter if before else None)
    protocol.recruiter.check()
    try:
        # Were a viewer to put pictures in a study of their own, they could show them to anyone.
        pictures = [library.get(session, account, id, "owner") for id in protocol.pictures]
    except NotFound as error:
        raise Invalid(
            f"{error} A study takes your own pictures, or those of a study you own."
        ) from error
    study = assemble(0, protocol, list(map(StudyPicture.of, pictures)))
    objections.refuse(study, before, strict, live=bool(replacing and replacing.opened_at))
    study.check()
    return study


def create(session: Session, owner: Account, protocol: Protocol, strict: bool = False) -> Study:
    _require_free(session, protocol.slug)
    checked(session, owner, protocol, strict)
    study = Study(slug=protocol.slug)
    session.add(study)
    session.flush()
    session.add(Member(study_id=study.id, account_id=owner.id, role="owner"))
    _add_edition(session, study, protocol)
    _add_cells(session, study, protocol)
    return study


def edit(
    session: Session, account: Account, study: Study, protocol: Protocol, strict: bool = False
) -> None:
    """Make and log a new edition, unless nothing changes."""
    before = load(session, touch(session, study.id)).protocol
    protocol.recruiter.complete(before.recruiter)
    if not (changed := changes.between(before, protocol)):
        return
    redesigned = [change for change in changed if change.path in Design.model_fields]
    if redesigned and study.status != "draft":
        raise _frozen(redesigned)
    if protocol.slug != before.slug:
        _require_free(session, protocol.slug)
    checked(session, account, protocol, strict, replacing=study)
    study.slug, study.edition, study.edited_at = protocol.slug, study.edition + 1, time.time()
    study.withholds_names &= protocol.published
    _add_edition(session, study, protocol)
    audit.record(
        session, account, "edited", f"edition {study.edition}: {listed(changed)}", study.id
    )
    if redesigned:
        # A draft has only previews and rehearsals, and they were of the old design.
        for table in (Participant, Result, Cell):
            session.exec(delete(table).filter_by(study_id=study.id))
        _add_cells(session, study, protocol)


def _frozen(redesigned: list[changes.Change]) -> Conflict:
    sentence = (
        "The design froze when the study opened, so {} cannot change. Clone the study instead."
    )
    return Conflict(
        sentence.format(", ".join(change.path for change in redesigned)),
        {change.path: sentence.format(change.subject) for change in redesigned},
    )


def refuse_clashes(session: Session, study: Study, seen: int, protocol: Protocol) -> None:
    """Refuse to overwrite what was changed after edition `seen`, which the editor started from."""
    if not (row := session.get(Edition, (study.id, seen))):
        raise Invalid(f"The study has no edition {seen}.")
    present = load(session, study).protocol
    ours = {change.path for change in changes.between(present, protocol)}
    theirs = changes.between(Protocol.stored(row.protocol), present)
    if clashes := [change for change in theirs if change.path in ours]:
        sentence = "While you were editing, someone changed {}. Nothing was saved."
        raise Outdated(
            sentence.format(listed(clashes)),
            {change.path: sentence.format(change) for change in clashes},
        )


def set_status(session: Session, study: Study, status: Status) -> None:
    """Only an open study takes new participants. Those who have begun can always finish."""
    touch(session, study.id)
    if study.status not in {status, *_REACHED_FROM[status]}:
        raise Conflict(f"A study that is {study.status} cannot become {status}.")
    if study.status == "draft":
        objections.refuse(load(session, study), live=True)
        study_pictures.freeze(session, study)
    study.status = status
    study.opened_at = study.opened_at or time.time()


def remove(session: Session, study: Study) -> None:
    if touch(session, study.id).status == "open":
        raise Conflict("The study is open. Pause or close it before deleting it.")
    session.exec(delete(Study).where(col(Study.id) == study.id))


def _require_free(session: Session, slug: str) -> None:
    if slug == "new" or find(session, slug):  # /studies/new is the editor
        raise Conflict.about("slug", f"The link name {slug!r} is taken. Choose another.")


def _add_edition(session: Session, study: Study, protocol: Protocol) -> None:
    stored = protocol.model_dump(mode="json")
    # What people agreed to must not change when a later release rewords the template.
    stored["texts"].setdefault("consent", texts.DEFAULTS["consent"])
    session.add(Edition(study_id=study.id, number=study.edition, protocol=stored))


def _add_cells(session: Session, study: Study, protocol: Protocol) -> None:
    session.add_all(
        Cell(study_id=study.id, picture_id=picture, condition=condition.name)
        for picture in protocol.pictures
        for condition in protocol.conditions
    )
    session.flush()
