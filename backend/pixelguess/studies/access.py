"""Who may see or change a study. To anyone else it does not exist."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import Depends
from sqlalchemy import ColumnElement
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, col, select

from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Account, Member, Study
from pixelguess.errors import Forbidden, Refusal
from pixelguess.studies import lifecycle
from pixelguess.studies.deleting import EXISTS
from pixelguess.web.dependencies import Database

Role = Literal["owner", "viewer"]


def role_in(session: Session, account: Account, study: Study) -> str | None:
    if account.administrator:
        return "owner"
    member = session.get(Member, (study.id, account.id))
    return member.role if member else None


def visible_to(account: Account) -> ColumnElement[bool]:
    joined = select(Member.study_id).filter_by(account_id=account.id)
    return EXISTS if account.administrator else col(Study.id).in_(joined)


def viewable(account: Researcher, session: Database, slug: str) -> Study:
    study = lifecycle.find(session, slug)
    if not study or not role_in(session, account, study):
        raise lifecycle.no_such_study(slug)
    return study


def study_viewer(account: Researcher, session: Database, slug: str) -> Iterator[Study]:
    """A request that is reading a study as it is deleted fails for want of its rows."""
    study = viewable(account, session, slug)
    try:
        yield study
    except (Refusal, DBAPIError):
        raise
    except Exception as error:
        if session.is_active and session.in_transaction() and not lifecycle.find(session, slug):
            raise lifecycle.no_such_study(slug) from error
        raise


ViewedStudy = Annotated[Study, Depends(study_viewer, scope="function")]


def study_owner(account: Researcher, session: Database, study: ViewedStudy) -> Study:
    if role_in(session, account, study) != "owner":
        raise Forbidden("Only an owner of the study can do this.")
    return study


OwnedStudy = Annotated[Study, Depends(study_owner)]
