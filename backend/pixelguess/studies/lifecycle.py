"""Creating, editing, opening, pausing, closing and deleting a study."""

import re
import time
from collections.abc import Callable
from typing import Literal, TypeVar

from sqlmodel import Session, delete, select, text

from pixelguess.accounts import audit
from pixelguess.database import bulk
from pixelguess.database.engine import table_of
from pixelguess.database.tables import Account, Cell, Edition, Member, Result, Study
from pixelguess.errors import Conflict, Invalid, NotFound, Outdated
from pixelguess.pictures import library
from pixelguess.studies import changes, deleting, earlier, objections, study_pictures, texts
from pixelguess.studies.edition import LoadedStudy, assemble, load, protocol_of
from pixelguess.studies.history import REOPENED
from pixelguess.studies.protocol import SLUG, Design, Protocol
from pixelguess.studies.study_pictures import StudyPicture
from pixelguess.wording import listed

T = TypeVar("T")
Status = Literal["draft", "open", "paused", "closed"]
_REACHED_FROM = {
    "open": {"draft", "paused", "closed"},
    "paused": {"open"},
    "closed": {"open", "paused"},
}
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
    study = session.get(Study, study_id, populate_existing=True)
    if not study or study.status == deleting.DELETED:
        raise NotFound("The study has been deleted.")
    return study


def hold(session: Session, study_id: int) -> Study:
    """Hold the study's lock as `touch` does, but leave its results fresh."""
    study = touch(session, study_id)
    session.connection().execute(UNTOUCH, {"id": study_id})
    return study


def locked_after(
    session: Session, study: Study, think: Callable[[], T], basis: Callable[[], object] = tuple
) -> T:
    """`touch` the study, and give what `think` makes of it as it then is.

    Guesses wait for the lock, so the thinking comes first. It is done again under the lock only if
    the study's protocol or status has changed meanwhile, or whatever else `basis` reads.
    """

    def state() -> object:
        return study.edition, study.edited_at, study.status, basis()

    before, thought = state(), think()
    touch(session, study.id)
    if state() == before:
        return thought
    session.expire_all()
    return think()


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
    earlier.check(session, account, protocol, before.protocol if before else None)
    try:
        # Were a viewer to put pictures in a study of their own, they could show them to anyone.
        pictures = [library.get(session, account, id, "owner") for id in protocol.pictures]
    except NotFound as error:
        raise Invalid(
            f"{error} A study takes your own pictures, or those of a study you own."
        ) from error
    live = bool(replacing and replacing.opened_at)
    # A study that has opened keeps the tags and regions that its pictures had then.
    frozen = {each.id: each for each in before.pictures} if before and live else {}
    study = assemble(0, protocol, [frozen.get(it.id) or StudyPicture.of(it) for it in pictures])
    objections.refuse(study, before, strict, live)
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
    session: Session,
    account: Account,
    study: Study,
    propose: Callable[[], Protocol],
    strict: bool = False,
) -> None:
    """Make and log a new edition, unless nothing changes. `propose` may be asked twice."""

    def think() -> tuple[Protocol, list[changes.Change]]:
        protocol = propose()
        return protocol, _checked_changes(session, account, study, protocol, strict)

    protocol, changed = locked_after(session, study, think)
    if not changed:
        return
    if protocol.slug != study.slug:
        _follow_name(session, study.slug, protocol.slug)
    study.slug = protocol.slug
    study.withholds_names &= protocol.published
    _amend(session, account.name, study, protocol, changed)
    if _of_the_design(changed):
        # A draft has only previews and rehearsals, and they were of the old design.
        deleting.delete_runs(session, study)
        for table in (Result, Cell):
            session.exec(delete(table).filter_by(study_id=study.id))
        _add_cells(session, study, protocol)


def _amend(
    session: Session, actor: str, study: Study, protocol: Protocol, changed: list[changes.Change]
) -> None:
    _next_edition(session, study, protocol)
    subject = f"edition {study.edition}: {listed(changed)}"
    audit.record_as(session, actor, "edited", subject, study.id)


def _follow_name(session: Session, slug: str, new: str | None) -> None:
    """A link name that comes free may go to anyone, so no study may go on excluding it."""
    for later in earlier.excluding(session, slug):
        before = protocol_of(session, touch(session, later.id))
        renamed = (new if each == slug else each for each in before.exclude_studies)
        protocol = before.model_copy(update={"exclude_studies": list(filter(None, renamed))})
        _amend(session, "pixelguess", later, protocol, changes.between(before, protocol))


def _checked_changes(
    session: Session, account: Account, study: Study, protocol: Protocol, strict: bool
) -> list[changes.Change]:
    before = protocol_of(session, study)
    protocol.recruiter.complete(before.recruiter)
    if not (changed := changes.between(before, protocol)):
        return []
    if (redesigned := _of_the_design(changed)) and study.status != "draft":
        raise _frozen(redesigned)
    if protocol.slug != before.slug:
        _require_free(session, protocol.slug)
    checked(session, account, protocol, strict, replacing=study)
    return changed


def _of_the_design(changed: list[changes.Change]) -> list[changes.Change]:
    return [change for change in changed if change.path.split(".")[0] in Design.model_fields]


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


def set_status(session: Session, study: Study, status: Status) -> bool:
    """Only an open study takes new participants. Those who have begun can always finish.

    Gives whether this changed anything.
    """
    locked_after(session, study, lambda: _require_reachable(session, study, status))
    if study.status == status:
        return False
    if study.status == "draft":
        study_pictures.freeze(session, study)
    if study.status == "closed":
        # A new edition tells apart, in every export and in the methods, those who join from now on.
        _next_edition(session, study, protocol_of(session, study), REOPENED)
    study.status = status
    study.opened_at = study.opened_at or time.time()
    return True


def _require_reachable(session: Session, study: Study, status: Status) -> None:
    if study.status not in {status, *_REACHED_FROM[status]}:
        raise Conflict(f"A study that is {study.status} cannot become {status}.")
    if study.status == "draft":
        objections.refuse(draft := load(session, study), live=True)
        draft.check()  # its pictures may have lost their tags since it was saved


def remove(session: Session, study: Study) -> None:
    if touch(session, study.id).status == "open":
        raise Conflict("The study is open. Pause or close it before deleting it.")
    _follow_name(session, study.slug, None)
    deleting.delete_study(session, study)


def _require_free(session: Session, slug: str) -> None:
    if slug == "new" or find(session, slug):  # /studies/new is the editor
        raise Conflict.about("slug", f"The link name {slug!r} is taken. Choose another.")


def _next_edition(session: Session, study: Study, protocol: Protocol, *marks: str) -> None:
    study.edition, study.edited_at = study.edition + 1, time.time()
    _add_edition(session, study, protocol, *marks)


def _add_edition(session: Session, study: Study, protocol: Protocol, *marks: str) -> None:
    stored = protocol.model_dump(mode="json")
    stored.update(dict.fromkeys(marks, True))
    # What people agreed to must not change when a later release rewords the template.
    stored["texts"].setdefault("consent", texts.DEFAULTS["consent"])
    session.add(Edition(study_id=study.id, number=study.edition, protocol=stored))


def _add_cells(session: Session, study: Study, protocol: Protocol) -> None:
    cells = [(study.id, id, each.name) for id in protocol.pictures for each in protocol.conditions]
    bulk.add(session.connection(), table_of(Cell), ("study_id", "picture_id", "condition"), cells)
