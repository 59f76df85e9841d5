"""Accounts, their passwords and their tokens. `by` names whoever acts, for the log."""

import re
import secrets
from functools import cache

from pwdlib import PasswordHash
from sqlmodel import Session, col, select

from pixelguess.accounts import audit, credentials
from pixelguess.database.tables import Account, Credential
from pixelguess.errors import Conflict, Invalid, NotFound
from pixelguess.fields import shaped

_NAME_IS = "up to 100 letters, digits and . @ + - _, with no spaces"
NAME = shaped(r"^\w[\w.@+-]{0,99}$", _NAME_IS)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 200
TRIES_A_MINUTE = 10
_hasher = PasswordHash.recommended()


def find(session: Session, name: str) -> Account | None:
    if not re.fullmatch(NAME, name := name.strip().lower()):
        return None
    return session.exec(select(Account).filter_by(name=name)).first()


def named(session: Session, name: str) -> Account:
    if account := find(session, name):
        return account
    raise NotFound(f"There is no account named {name!r}.")


def create(session: Session, name: str, administrator: bool = False) -> Account:
    if not re.fullmatch(NAME, name.lower()):
        raise Invalid(f"A name must be {_NAME_IS}.")
    if find(session, name):
        raise Conflict(f"An account named {name!r} exists already.")
    account = Account(name=name.lower(), administrator=administrator)
    session.add(account)
    session.flush()
    return account


def _administrators(session: Session) -> list[Account]:
    query = select(Account).filter_by(administrator=True, active=True).order_by(col(Account.id))
    return list(session.exec(query))


def first_administrator(session: Session) -> Account:
    return next(iter(_administrators(session)), None) or create(session, "admin", True)


def _log(session: Session, by: str, action: str, account: Account, detail: str = "") -> None:
    audit.record_as(session, by, action, f"account {account.name}{detail and ': '}{detail}")


def _rights(account: Account) -> str:
    role = "administrator" if account.administrator else "researcher"
    return role if account.active else f"{role}, disabled"


def invite(session: Session, by: str, name: str, administrator: bool, site: str) -> str:
    """Make an account, and give the link that sets its first password."""
    account = create(session, name, administrator)
    _log(session, by, "invited", account, _rights(account))
    return password_link(session, account, site)


def change(session: Session, by: str, account: Account, administrator: bool, active: bool) -> None:
    """Whatever let an account in before it was disabled does not come back with it."""
    if active != account.active:
        credentials.revoke_all(session, account, *credentials.KINDS)
    account.administrator, account.active = administrator, active
    if not _administrators(session):
        raise Conflict("That would leave no administrator. Appoint another one first.")
    _log(session, by, "changed rights", account, _rights(account))


def create_token(
    session: Session, by: str, account: Account, label: str, read_only: bool
) -> tuple[str, Credential]:
    secret, token = credentials.issue(session, account, "token", label, read_only)
    _log(session, by, "made a token", account, _described(token))
    return secret, token


def revoke_token(session: Session, account: Account, token_id: int) -> None:
    token = session.get(Credential, token_id)
    if not token or (token.account_id, token.kind) != (account.id, "token"):
        raise NotFound(f"You have no token {token_id}.")
    session.delete(token)
    _log(session, account.name, "revoked a token", account, _described(token))


def _described(token: Credential) -> str:
    parts = f"token {token.id}", token.label, "read-only" if token.read_only else ""
    return ", ".join(filter(None, parts))


def reset_link(session: Session, by: str, name: str, site: str) -> str:
    account = named(session, name)
    _log(session, by, "made a password link", account)
    return password_link(session, account, site)


def password_link(session: Session, account: Account, site: str) -> str:
    """A one-time link to set the password: an invitation, or a reset. It replaces earlier ones."""
    credentials.revoke_all(session, account, "link")
    return f"{site}/password/{credentials.issue(session, account, 'link')[0]}"


def link_holder(session: Session, link: str) -> Account:
    if found := credentials.holder(session, link, "link"):
        return found[0]
    raise NotFound("This link has been used or has expired. An administrator can make a new one.")


def set_password(session: Session, link: str, password: str) -> Account:
    """Use up a one-time link. A reset ends every other way into the account."""
    account, hashed = link_holder(session, link), _hashed(password)
    if not credentials.revoke(session, link):
        raise Conflict("This link has just been used.")
    # A first password is no reset: the first administrator may have a token from the command line.
    if account.password_hash:
        credentials.revoke_all(session, account, *credentials.KINDS)
    _log(
        session, account.name, f"{'reset' if account.password_hash else 'set'} a password", account
    )
    account.password_hash = hashed
    return account


def change_password(session: Session, account: Account, password: str, token_in_use: str) -> None:
    account.password_hash = _hashed(password)
    credentials.revoke_all(session, account, *credentials.KINDS, sparing=token_in_use)
    _log(session, account.name, "changed a password", account)


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise Invalid(f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    return _hasher.hash(password)


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())


def check_password(session: Session, name: str, password: str) -> Account | None:
    account = find(session, name)
    # An unknown name takes as long as a wrong password, so timing does not list the accounts.
    right = _hasher.verify(password, (account and account.password_hash) or _decoy_hash())
    return account if account and account.active and right else None
