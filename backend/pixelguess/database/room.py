"""Whether the database answers and its disk has room, found out without changing a row."""

import tempfile
from pathlib import Path

from sqlmodel import Session, text

from pixelguess.database.engine import is_sqlite
from pixelguess.errors import Busy

# More than a commit of guesses takes.
_TRIAL_BYTES = 256 * 1024
# With so little memory, Postgres writes these rows to a temporary file of about that size.
_SPILL = text("SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 20000)")


def check_room(session: Session) -> None:
    connection = session.connection()
    if not is_sqlite(connection.engine):
        connection.execute(_SPILL)
        return
    connection.execute(text("PRAGMA schema_version"))
    try:
        with tempfile.TemporaryFile(dir=Path(str(connection.engine.url.database)).parent) as file:
            file.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        raise Busy(f"The data folder cannot be written to: {error.strerror}.") from error
