"""Commands for accounts and tokens, for whoever can reach the database."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from pixelguess.cli.options import Json
from pixelguess.cli.service import database

if TYPE_CHECKING:
    from sqlmodel import Session

token = typer.Typer(help="API tokens.", no_args_is_help=True)
user = typer.Typer(help="Researchers' accounts.", no_args_is_help=True)
LOCAL_SITE = "http://127.0.0.1:8000"
ACTOR = "command line"  # in the log; no account can have this name


@contextmanager
def _session() -> "Iterator[Session]":
    from pixelguess.database.engine import exclusive

    with database() as engine, exclusive(engine) as session:
        yield session


@token.command("create")
def create_token(
    label: Annotated[str, typer.Option(help="What the token is for.")] = "command line",
    read_only: Annotated[bool, typer.Option("--read-only", help="Allow only GET.")] = False,
) -> None:
    """Print a new API token of the first administrator."""
    from pixelguess.accounts import accounts

    with _session() as session:
        administrator = accounts.first_administrator(session)
        secret, _ = accounts.create_token(session, ACTOR, administrator, label, read_only)
    print(secret)


@contextmanager
def passing_token() -> Iterator[str]:
    """An administrator's token that lasts as long as one command."""
    from pixelguess.accounts import accounts, credentials
    from pixelguess.settings import Settings

    settings = Settings()
    if not settings.database_url and not settings.data_dir.is_dir():
        raise ValueError(f"there is no database in {settings.data_dir}, so give --token")
    with _session() as session:
        secret, _ = credentials.issue(session, accounts.first_administrator(session), "token")
    try:
        yield secret
    finally:
        with _session() as session:
            credentials.revoke(session, secret)


def _site() -> str:
    from pixelguess.settings import Settings

    return (Settings().public_url or LOCAL_SITE).rstrip("/")


@user.command("add")
def add_user(
    name: str, administrator: Annotated[bool, typer.Option("--administrator")] = False
) -> None:
    """Make an account, and print the one-time link that sets its password."""
    from pixelguess.accounts import accounts

    with _session() as session:
        link = accounts.invite(session, ACTOR, name, administrator, _site())
    print(link)


@user.command("reset")
def reset_password(name: str) -> None:
    """Print a one-time link that sets an account's password."""
    from pixelguess.accounts import accounts

    with _session() as session:
        link = accounts.reset_link(session, ACTOR, name, _site())
    print(link)


@user.command("list")
def list_users(as_json: Json = False) -> None:
    """List the accounts."""
    from sqlmodel import select

    from pixelguess.database.tables import Account

    with _session() as session:
        everyone = session.exec(select(Account).order_by(Account.name)).all()
    if as_json:
        shown = {"name", "administrator", "active"}
        print(json.dumps([account.model_dump(include=shown) for account in everyone]))
        return
    for account in everyone:
        role = "administrator" if account.administrator else "researcher"
        print(account.name, role if account.active else "disabled", sep="\t")
