"""REST routes for studies."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, Field, ValidationError
from sqlmodel import Session, col, select

from pixelguess.accounts import accounts, audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Account, Event, Member, Study
from pixelguess.errors import Conflict, Invalid
from pixelguess.fields import LARGEST_INTEGER, Line
from pixelguess.studies import access, changes, earlier, files, lifecycle, texts
from pixelguess.studies.access import OwnedStudy, Role, ViewedStudy
from pixelguess.studies.edition import protocol_of
from pixelguess.studies.files import StudyFile
from pixelguess.studies.objections import Strict
from pixelguess.studies.presets import TEMPLATES, Template
from pixelguess.studies.protocol import SLUG, Protocol
from pixelguess.web.dependencies import Database, Page, Paging, site_url
from pixelguess.web.refusals import invalid

router = APIRouter(tags=["studies"])


class StudyInfo(Protocol):
    status: lifecycle.Status
    edition: int = Field(description="Goes up by one with each edit")
    link: str = Field(description="What participants open, or what the recruiter is given")
    created_at: datetime
    opened_at: datetime | None


class Copy(BaseModel, extra="forbid"):
    slug: str = Field(pattern=SLUG)


class Clone(Copy):
    exclude_source: bool = Field(
        False, description="Turn away anyone who took part in the study that is cloned"
    )


class FromTemplate(Copy):
    title: Line
    pictures: list[int]


class Membership(BaseModel, extra="forbid"):
    role: Role


class MemberInfo(Membership):
    name: str


def as_shown(session: Session, account: Account, study: Study) -> Protocol:
    protocol, role = protocol_of(session, study), access.role_in(session, account, study)
    return protocol if role == "owner" else protocol.without_exits()


def describe(request: Request, session: Session, study: Study) -> StudyInfo:
    protocol = as_shown(session, request.state.account, study)
    link = protocol.recruiter.entry_link(f"{site_url(request)}/s/{study.slug}")
    facts = study.model_dump(include={"status", "edition", "created_at", "opened_at"})
    return StudyInfo(**dict(protocol), **facts, link=link)


def _protocol(fields: dict[str, Any]) -> StudyFile:
    try:
        return StudyFile.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors()) from error


@router.get("/templates")
def list_templates(_: Researcher) -> dict[str, Template]:
    return TEMPLATES


@router.post("/templates/{name}/studies", status_code=201)
def create_study_from_template(
    request: Request, account: Researcher, session: Database, name: str, study: FromTemplate
) -> StudyInfo:
    if name not in TEMPLATES:
        raise Invalid(f"The templates are {', '.join(TEMPLATES)}.")
    file = _protocol(TEMPLATES[name].design | dict(study))
    return create_study(request, account, session, file, strict=True)


@router.get("/texts")
def list_default_texts(_: Researcher) -> dict[str, str]:
    """Every text that participants see. A study's `texts` replace them by key."""
    return texts.DEFAULTS


@router.get("/studies")
def list_studies(
    request: Request, account: Researcher, session: Database, paging: Paging
) -> Page[StudyInfo]:
    studies = select(Study).where(access.visible_to(account)).order_by(col(Study.id).desc())
    return paging.of(session, studies, lambda study: describe(request, session, study))


@router.post("/studies", status_code=201)
def create_study(
    request: Request,
    account: Researcher,
    session: Database,
    file: StudyFile,
    strict: Strict = False,
) -> StudyInfo:
    """Make a draft. Only `slug`, `title` and `pictures` are required."""
    protocol = files.localised(session, account, file)
    if files.copies_a_code(session, file):
        protocol = protocol.for_another_study()
    return describe(request, session, lifecycle.create(session, account, protocol, strict))


@router.post("/study-files")
def read_study_file(account: Researcher, session: Database, file: StudyFile) -> Protocol:
    """A saved file's protocol, with no codes and the ids that its pictures have here."""
    return files.localised(session, account, file).for_another_study()


@router.get("/studies/{slug}")
def get_study(request: Request, session: Database, study: ViewedStudy) -> StudyInfo:
    return describe(request, session, study)


@router.get("/studies/{slug}/protocol.json")
def get_protocol(account: Researcher, session: Database, study: ViewedStudy) -> StudyFile:
    """The study as a file, which `POST /studies` takes on any installation with its pictures.

    It holds no completion codes, and no link that credits a participant.
    """
    return files.saved(session, as_shown(session, account, study).for_another_study())


@router.patch("/studies/{slug}")
def edit_study(
    request: Request,
    account: Researcher,
    session: Database,
    study: OwnedStudy,
    patch: Annotated[dict[str, Any], Body(description="Any of the fields of a Protocol")],
    edition: Annotated[int | None, Query(ge=1, le=LARGEST_INTEGER)] = None,
    strict: Strict = False,
) -> StudyInfo:
    """A JSON merge patch: what is left out stays, and null puts a field back to its default.

    Give the `edition` that you read, and the reply is 412 if someone has since changed one of the
    same fields. Changing a draft's design discards its rehearsals.
    """

    def patched() -> Protocol:
        edited = _protocol(changes.merged(protocol_of(session, study).model_dump(), patch))
        protocol = files.localised(session, account, edited)
        if edition:
            lifecycle.refuse_clashes(session, study, edition, protocol)
        return protocol

    lifecycle.edit(session, account, study, patched, strict)
    return describe(request, session, study)


@router.post("/studies/{slug}/clone", status_code=201)
def clone_study(
    request: Request, account: Researcher, session: Database, study: OwnedStudy, copy: Clone
) -> StudyInfo:
    """A private draft with the same protocol, new completion codes and no participants.

    Of the studies that this one excludes, it excludes those that you own.
    """
    fields = protocol_of(session, study).for_another_study().model_dump()
    wanted, own = fields["exclude_studies"], earlier.on_offer(session, account)
    excluded = [slug for slug in wanted if slug in own] + [study.slug] * copy.exclude_source
    fields |= {"slug": copy.slug, "published": False, "exclude_studies": excluded}
    clone = create_study(request, account, session, _protocol(fields))
    audit.record(session, account, "cloned", f"study {study.slug} as {copy.slug}", study.id)
    return clone


def become(request: Request, session: Session, study: Study, status: lifecycle.Status) -> StudyInfo:
    opening = "reopened" if study.status == "closed" else "opened"
    if lifecycle.set_status(session, study, status):
        action = opening if status == "open" else status
        audit.record(session, request.state.account, action, f"study {study.slug}", study.id)
    return describe(request, session, study)


@router.post("/studies/{slug}/pause")
def pause_study(request: Request, session: Database, study: OwnedStudy) -> StudyInfo:
    """Take no new participants for now. Those who have begun can finish."""
    return become(request, session, study, "paused")


@router.post("/studies/{slug}/close")
def close_study(request: Request, session: Database, study: OwnedStudy) -> StudyInfo:
    """Take no new participants, unless it is reopened. Those who have begun can finish."""
    return become(request, session, study, "closed")


@router.delete("/studies/{slug}", status_code=204)
def delete_study(account: Researcher, session: Database, study: OwnedStudy) -> None:
    """Delete the study and every guess made in it, for good."""
    lifecycle.remove(session, study)
    audit.record(session, account, "deleted", f"study {study.slug}", study.id)


@router.get("/studies/{slug}/members")
def list_members(session: Database, study: ViewedStudy, paging: Paging) -> Page[MemberInfo]:
    members = select(Account.name, Member.role).join(Member).filter_by(study_id=study.id)
    return paging.of(session, members.order_by(Account.name), lambda m: MemberInfo(**m._mapping))


@router.put("/studies/{slug}/members/{name}")
def set_member(
    actor: Researcher, session: Database, study: OwnedStudy, name: str, membership: Membership
) -> MemberInfo:
    account = accounts.named(session, name)
    session.merge(Member(study_id=study.id, account_id=account.id, role=membership.role))
    _require_an_owner(session, study)
    audit.record(session, actor, f"added as {membership.role}", account.name, study.id)
    return MemberInfo(name=account.name, role=membership.role)


@router.delete("/studies/{slug}/members/{name}", status_code=204)
def remove_member(actor: Researcher, session: Database, study: OwnedStudy, name: str) -> None:
    account = accounts.named(session, name)
    if member := session.get(Member, (study.id, account.id)):
        session.delete(member)
        _require_an_owner(session, study)
        audit.record(session, actor, "removed", account.name, study.id)


def _require_an_owner(session: Session, study: Study) -> None:
    if not session.exec(select(Member).filter_by(study_id=study.id, role="owner")).first():
        raise Conflict("That would leave the study with no owner. Add another owner first.")


@router.get("/studies/{slug}/events")
def list_events(session: Database, study: ViewedStudy, paging: Paging) -> Page[audit.EventInfo]:
    """The study's log of edits, exports, exclusions and deletions, newest first."""
    events = select(Event).filter_by(study_id=study.id).order_by(col(Event.id).desc())
    return paging.of(session, events, audit.EventInfo.model_validate)
