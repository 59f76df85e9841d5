"""REST routes for accounts, tokens and the log."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from sqlmodel import col, select

from pixelguess.accounts import accounts, audit
from pixelguess.accounts.access import Administrator, Bearer, Researcher
from pixelguess.database.tables import Account, Credential, Event
from pixelguess.errors import Invalid
from pixelguess.fields import Line
from pixelguess.web.dependencies import Database, Id, Page, Paging, site_url

router = APIRouter(tags=["accounts"])


class AccountRights(BaseModel, extra="forbid"):
    administrator: bool
    active: bool


class AccountInfo(AccountRights, from_attributes=True):
    name: str


class NewAccount(BaseModel, extra="forbid"):
    name: Annotated[str, Field(pattern=accounts.NAME)]
    administrator: bool = False


class PasswordLink(BaseModel):
    link: str


class PasswordChange(BaseModel, extra="forbid"):
    current: str = Field(max_length=1000)
    new: str = Field(max_length=1000)


class NewToken(BaseModel, extra="forbid"):
    label: Line = ""
    read_only: bool = False


class TokenInfo(NewToken, from_attributes=True):
    id: int
    created_at: datetime


class IssuedToken(TokenInfo):
    token: str = Field(description="Shown only this once")


@router.get("/me")
def get_own_account(account: Researcher) -> AccountInfo:
    return AccountInfo.model_validate(account)


@router.put("/me/password", status_code=204)
def change_own_password(
    account: Researcher, session: Database, request: Request, bearer: Bearer, change: PasswordChange
) -> None:
    """It ends the account's sessions, reset links and tokens, except the token that asks."""
    request.app.state.rates.spend(accounts.TRIES_A_MINUTE, "sign-ins", account.name)
    if not accounts.check_password(session, account.name, change.current):
        raise Invalid("The current password is wrong.")
    accounts.change_password(session, account, change.new, bearer.credentials if bearer else "")


@router.get("/accounts")
def list_accounts(_: Administrator, session: Database, paging: Paging) -> Page[AccountInfo]:
    return paging.of(session, select(Account).order_by(Account.name), AccountInfo.model_validate)


@router.post("/accounts", status_code=201)
def invite(
    actor: Administrator, session: Database, request: Request, new: NewAccount
) -> PasswordLink:
    """Make an account, and give the one-time link with which its holder sets a password."""
    link = accounts.invite(session, actor.name, new.name, new.administrator, site_url(request))
    return PasswordLink(link=link)


@router.put("/accounts/{name}")
def set_rights(
    actor: Administrator, session: Database, name: str, rights: AccountRights
) -> AccountInfo:
    """Disabling an account ends its sessions, links and tokens for good."""
    account = accounts.named(session, name)
    accounts.change(session, actor.name, account, rights.administrator, rights.active)
    return AccountInfo.model_validate(account)


@router.post("/accounts/{name}/password-link", status_code=201)
def reset_password(
    actor: Administrator, session: Database, request: Request, name: str
) -> PasswordLink:
    """It replaces earlier links. Using it ends the account's sessions and tokens."""
    return PasswordLink(link=accounts.reset_link(session, actor.name, name, site_url(request)))


@router.get("/tokens")
def list_tokens(account: Researcher, session: Database, paging: Paging) -> Page[TokenInfo]:
    tokens = select(Credential).filter_by(account_id=account.id, kind="token")
    return paging.of(session, tokens.order_by(col(Credential.id)), TokenInfo.model_validate)


@router.post("/tokens", status_code=201)
def create_token(account: Researcher, session: Database, new: NewToken) -> IssuedToken:
    secret, credential = accounts.create_token(
        session, account.name, account, new.label, new.read_only
    )
    return IssuedToken(token=secret, **TokenInfo.model_validate(credential).model_dump())


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(account: Researcher, session: Database, token_id: Id) -> None:
    accounts.revoke_token(session, account, token_id)


@router.get("/events")
def list_all_events(_: Administrator, session: Database, paging: Paging) -> Page[audit.EventInfo]:
    """The log of the whole site, newest first."""
    events = select(Event).order_by(col(Event.id).desc())
    return paging.of(session, events, audit.EventInfo.model_validate)
