"""Signing in and out, setting a password, and looking after accounts and tokens."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from sqlmodel import Session

from pixelguess.accounts import accounts, credentials, routes, unstored_sessions
from pixelguess.accounts.access import SESSION_COOKIE, Administrator, Researcher
from pixelguess.errors import Invalid
from pixelguess.web.dependencies import PUBLIC, Database, Paging, site_url
from pixelguess.web.rates import address
from pixelguess.web.templates import fields_of, render

router = APIRouter()
Field = Annotated[str, Form(max_length=1000)]
SIGN_INS_PER_ADDRESS = 30


def _start_session(request: Request, secret: str, path: str) -> Response:
    root = request.app.state.settings.root_path
    on_this_site = re.fullmatch(r"(/[\w.-]+)+", path)
    response = RedirectResponse(root + (path if on_this_site else "/"), 303)
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=credentials.LIFETIMES["session"],
        path=root or "/",
        httponly=True,
        secure=site_url(request).startswith("https:"),
    )
    return response


@router.get("/sign-in", dependencies=PUBLIC)
def sign_in_page(request: Request) -> Response:
    return render(request, "accounts/sign_in.html", name="", problem=None)


@router.post("/sign-in", dependencies=PUBLIC)
def sign_in(
    request: Request, session: Database, name: Field = "", password: Field = "", next: str = "/"
) -> Response:
    request.app.state.rates.spend(SIGN_INS_PER_ADDRESS, "sign-ins from here", address(request))
    request.app.state.rates.spend(accounts.TRIES_A_MINUTE, "sign-ins", name.strip().lower())
    if account := accounts.check_password(session, name, password):
        return _start_session(request, unstored_sessions.start(session, account), next)
    problem = "The name or the password is wrong."
    return render(request, "accounts/sign_in.html", 401, name=name, problem=problem)


@router.post("/sign-out", dependencies=PUBLIC)
def sign_out(request: Request, session: Database) -> Response:
    root = request.app.state.settings.root_path
    return signed_out(request, session, RedirectResponse(f"{root}/sign-in", 303))


def signed_out(request: Request, session: Session, response: Response) -> Response:
    credentials.revoke(session, cookie := request.cookies.get(SESSION_COOKIE, ""))
    unstored_sessions.end(cookie)
    response.delete_cookie(SESSION_COOKIE, path=request.app.state.settings.root_path or "/")
    return response


def _password_form(request: Request, session: Session, link: str, problem: str = "") -> Response:
    holder = accounts.link_holder(session, link)
    return render(
        request,
        "accounts/password.html",
        422 if problem else 200,
        name=holder.name,
        reset=bool(holder.password_hash),
        shortest=accounts.SHORTEST_PASSWORD,
        problem=problem,
    )


@router.get("/password/{link}", dependencies=PUBLIC)
def password_page(request: Request, session: Database, link: str) -> Response:
    return _password_form(request, session, link)


@router.post("/password/{link}", dependencies=PUBLIC)
def set_password(request: Request, session: Database, link: str, password: Field = "") -> Response:
    try:
        account = accounts.set_password(session, link, password)
    except Invalid as error:
        return _password_form(request, session, link, str(error))
    return _start_session(request, credentials.issue(session, account, "session")[0], "/")


@router.get("/account")
def own_account_page(
    request: Request, account: Researcher, session: Database, paging: Paging
) -> Response:
    return render(
        request,
        "accounts/own.html",
        tokens=routes.list_tokens(account, session, paging),
        fields=fields_of(routes.NewToken),
        site=site_url(request),
    )


@router.get("/accounts")
def accounts_page(
    request: Request, account: Administrator, session: Database, paging: Paging
) -> Response:
    everyone = routes.list_accounts(account, session, paging)
    fields = fields_of(routes.NewAccount)
    return render(request, "accounts/list.html", everyone=everyone, fields=fields)


@router.get("/accounts/log")
def log_page(
    request: Request, account: Administrator, session: Database, paging: Paging
) -> Response:
    events = routes.list_all_events(account, session, paging)
    return render(request, "accounts/log.html", events=events)
