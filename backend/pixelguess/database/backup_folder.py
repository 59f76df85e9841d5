"""A folder of dated backups, with one for each night and none older than a stated time."""

import logging
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from pixelguess.database.backup import back_up
from pixelguess.errors import Busy, Refusal

NIGHT_HOUR = 3
# The folder is often on the database's disk, where a backup must not take the guesses' room.
SPARE_BYTES = 1_000_000_000
_NAME = "pixelguess-%Y-%m-%d-%H%M%S.db"
_OURS = re.compile(r"(pixelguess-\d{4}-\d\d-\d\d-\d{6}\.db)(\.\w+\.partial)?")
log = logging.getLogger(__name__)


def dated(folder: Path, now: datetime) -> Path:
    return folder / now.strftime(_NAME)


def tend(engine: Engine, folder: Path, days: int, now: datetime) -> Path | None:
    """Make the last night's backup if it is missing, and delete those that are `days` old."""
    night = now - (now - now.replace(hour=NIGHT_HOUR, minute=0, second=0)) % timedelta(days=1)
    # First, since this may be what makes room.
    newest = expire(folder, days, now)
    if newest and _made(newest) >= night.replace(microsecond=0):
        return None
    try:
        if shutil.disk_usage(folder).free < SPARE_BYTES + (newest.stat().st_size if newest else 0):
            raise Busy("it would leave less than 1 GB free.")
        back_up(engine, path := dated(folder, now))
    except (Refusal, DBAPIError, OSError) as error:
        log.warning("No backup was made; trying again soon: %s", getattr(error, "orig", error))
        return None
    return path


def expire(folder: Path, days: int, now: datetime) -> Path | None:
    """Gives the newest backup, which stays however old it is: it may be all that is left."""
    ours = sorted(path for path in folder.iterdir() if _OURS.fullmatch(path.name))
    newest = max(filter(Path.is_file, ours), default=None)
    for path in ours:
        if path.is_dir() and now - _made(path) >= timedelta(days=1):
            shutil.rmtree(path)
        elif path != newest and now - _made(path) >= timedelta(days=days):
            path.unlink()
    return newest


def _made(path: Path) -> datetime:
    return datetime.strptime(_OURS.sub(r"\1", path.name), _NAME).replace(tzinfo=UTC)
