"""API tokens, browser sessions and one-time links: random secrets, stored as hashes."""

import hashlib
import secrets
import time
from typing import Literal, get_args

from sqlmodel import Session, col, delete, or_, select

from pixelguess.database.tables import Account, Credential

Kind = Literal["token", "session", "link", "check"]
KINDS: tuple[Kind, ...] = get_args(Kind)
DAY = 86400
LIFETIMES: dict[Kind, int | None] = {
    "token": None,
    "session": 14 * DAY,
    "link": 7 * DAY,
    "check": 120,
}


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(
    session: Session, account: Account, kind: Kind, label: str = "", read_only: bool = False
) -> tuple[str, Credential]:
    session.exec(delete(Credential).where(col(Credential.expires_at) < time.time()))
    secret = f"pg_{secrets.token_urlsafe(32)}"
    lifetime = LIFETIMES[kind]
    credential = Credential(
        account_id=account.id,
        kind=kind,
        digest=digest(secret),
        label=label,
        read_only=read_only,
        expires_at=time.time() + lifetime if lifetime else None,
    )
    session.add(credential)
    session.flush()
    return secret, credential


def holder(session: Session, secret: str, kind: Kind) -> tuple[Account, Credential] | None:
    expires = col(Credential.expires_at)
    return session.exec(
        select(Account, Credential)
        .join(Credential)
        .where(Credential.digest == digest(secret), Credential.kind == kind, Account.active)
        .where(or_(expires.is_(None), expires > time.time()))
    ).first()


def revoke(session: Session, secret: str) -> bool:
    """Whether this call was the one that revoked it."""
    return bool(session.exec(delete(Credential).filter_by(digest=digest(secret))).rowcount)


def revoke_all(session: Session, account: Account, *kinds: Kind, sparing: str = "") -> None:
    held = delete(Credential).filter_by(account_id=account.id)
    others = col(Credential.digest) != digest(sparing)
    session.exec(held.where(col(Credential.kind).in_(kinds), others))
