"""Commands that make and restore backups."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pixelguess.cli.accounts import ACTOR
from pixelguess.cli.options import Json
from pixelguess.cli.service import database
from pixelguess.processes import lower_priority
from pixelguess.wording import counted

if TYPE_CHECKING:
    from sqlmodel import Session


def backup(
    file: Annotated[Path, typer.Argument(help="A new file, or a folder to put a dated one in.")],
    nightly: Annotated[
        bool, typer.Option("--nightly", help="Keep running, and make one each night at 03:00 UTC.")
    ] = False,
    keep_days: Annotated[
        int, typer.Option(min=1, max=3650, help="With --nightly, when a dated backup is deleted.")
    ] = 7,
    as_json: Json = False,
) -> None:
    """Copy everything into one file. A running study is not disturbed."""
    from pixelguess.database import backup_folder
    from pixelguess.database.backup import back_up

    if nightly and not file.is_dir():
        raise typer.BadParameter("--nightly needs a folder that exists", param_hint="FILE")
    with database(migrated=False) as engine:
        if nightly:
            lower_priority(10)
        while nightly:
            if made := backup_folder.tend(engine, file, keep_days, datetime.now(UTC)):
                print(f"Backed up to {made}.", flush=True)
            time.sleep(60)
        file = backup_folder.dated(file, datetime.now(UTC)) if file.is_dir() else file
        _report(back_up(engine, file), f"Backed up to {file}", as_json)


def restore(
    file: Annotated[Path, typer.Argument(help="A backup.", dir_okay=False)],
    withdrawals_from: Annotated[
        Path | None,
        typer.Option(help="A later backup, whose withdrawals are applied again.", dir_okay=False),
    ] = None,
    as_json: Json = False,
) -> None:
    """Fill an empty database, SQLite or Postgres, from a backup."""
    from pixelguess.database.backup import restore
    from pixelguess.participants.payments import note_restore
    from pixelguess.play.erasures import repeated_from

    erase_again = repeated_from(withdrawals_from) if withdrawals_from else None

    def then(session: "Session") -> dict[str, int]:
        counts = erase_again(session) if erase_again else {}
        note_restore(session, ACTOR)
        return counts

    with database(migrated=False) as engine:
        _report(restore(engine, file, then), f"Restored from {file}", as_json)


def _report(rows: dict[str, int], done: str, as_json: bool) -> None:
    counts = f"{rows['study']} studies, {rows['picture']} pictures, {rows['guess']} guesses"
    if "withdrawn_again" in rows:
        counts += f"; then {counted(rows['withdrawn_again'], 'withdrawal')} applied again"
    print(json.dumps(rows) if as_json else f"{done}: {counts}.")
