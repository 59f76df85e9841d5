"""Permissions, as dependencies that routes declare."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from pixelguess.accounts import credentials, unstored_sessions
from pixelguess.database.tables import Account
from pixelguess.errors import Forbidden, NotSignedIn
from pixelguess.web.dependencies import Database

SESSION_COOKIE = "pixelguess_session"
_bearer = HTTPBearer(scheme_name="Researcher", description="An API token", auto_error=False)
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def signed_in(request: Request, session: Database, bearer: Bearer) -> Account:
    if bearer:
        found = credentials.holder(session, bearer.credentials, "token")
    else:
        cookie = request.cookies.get(SESSION_COOKIE, "")
        found = credentials.holder(session, cookie, "session")
        found = found or unstored_sessions.holder(session, cookie)
    if not found:
        raise NotSignedIn("Sign in, or send a valid API token as 'Authorization: Bearer TOKEN'.")
    account, credential = found
    if credential.read_only and request.method not in ("GET", "HEAD"):
        raise Forbidden("This token is read-only.")
    # A copy, because an error page is drawn after the session has rolled back.
    request.state.account = Account(**account.model_dump())
    return account


Researcher = Annotated[Account, Depends(signed_in)]


async def administrator(account: Researcher) -> Account:
    if not account.administrator:
        raise Forbidden("Only an administrator can do this.")
    return account


Administrator = Annotated[Account, Depends(administrator)]
