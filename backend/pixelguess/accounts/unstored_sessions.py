"""Signing in while the database cannot be written to, so that its data can still be exported.

Such a session is in this web process's memory. It lasts an hour, or until the password changes.
"""

import secrets
import threading

from cachetools import TTLCache
from sqlalchemy.exc import OperationalError
from sqlmodel import Session

from pixelguess.accounts import credentials
from pixelguess.database.tables import Account, Credential

_sessions: TTLCache[str, tuple[int, str | None]] = TTLCache(1000, ttl=3600)
_lock = threading.Lock()


def start(session: Session, account: Account) -> str:
    """The secret of a new session, which is stored if it can be. This ends the transaction."""
    who = account.id, account.password_hash
    try:
        secret, _ = credentials.issue(session, account, "session")
        session.commit()
    except OperationalError:
        session.rollback()
        with _lock:
            _sessions[secret := secrets.token_urlsafe(32)] = who
    return secret


def holder(session: Session, secret: str) -> tuple[Account, Credential] | None:
    with _lock:
        who = _sessions.get(secret)
    account = session.get(Account, who[0]) if who else None
    if account and account.active and who == (account.id, account.password_hash):
        return account, Credential(account_id=account.id, kind="session", digest="")
    return None


def end(secret: str) -> None:
    with _lock:
        _sessions.pop(secret, None)
