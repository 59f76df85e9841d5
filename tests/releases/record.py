"""Writes this schema's sample database and archive, with simulated players. Run it on release.

python -m tests.releases.record
"""

import json
import tempfile
from pathlib import Path

import numpy as np

from pixelguess.database.backup import back_up
from pixelguess.database.migrate import schema_version
from pixelguess.results.stored import METHODS
from tests.support.in_process import in_process
from tests.support.lab import API, bearer, photograph, png

GAMES = [
    {"deleted": 0.3, "window": 3},
    {"deleted": 0.1, "panel": 2},
    {"game": "uncovering"},
    {"deleted": 0.1, "game": "betting"},
    {"basis": "haar", "band": "v1"},
    {"basis": "dct"},
    {"hole": 3},
    {"deleted": 0.1, "targets": "region"},
]


def _record_an_observer(lab, picture):
    """They are between two sittings, and have answered a question."""
    pictures = [picture, lab.upload(photograph(1, 64), size=64)]
    lab.study(slug="observed", pictures=pictures, sessions=2, questions=["age"])
    key = lab.post("/studies/observed/invitations", {"label": "A"})["key"]
    guest = lab.join("observed", invitation=key)
    answer = {"question": "age", "answer": 31}
    lab.http.post(
        f"{API}/play/answers", json=answer, headers=bearer(guest.token)
    ).raise_for_status()
    guest.finish()


def main():
    with tempfile.TemporaryDirectory() as scratch, in_process(Path(scratch), None) as lab:
        with lab.engine.connect() as connection:
            folder = Path(__file__).parent / schema_version(connection)
        folder.mkdir()
        picture = lab.upload(photograph(0, 64), size=64)
        lab.request("PUT", f"/pictures/{picture}/tags", json={"kind": "scene"}).raise_for_status()
        region = {"file": png(np.pad(np.full((32, 32), 255), 16))}
        lab.request("PUT", f"/pictures/{picture}/region", files=region).raise_for_status()
        conditions = [{"name": str(place), **game} for place, game in enumerate(GAMES)]
        lab.study(
            slug="games",
            pictures=[picture],
            conditions=conditions,
            catch_trials=2,
            trials_per_block=10,
        )
        lab.post("/studies/games/rehearsals", {"participants": 16})
        nested = [{"name": "few", "deleted": 0.02}, {"name": "many", "deleted": 0.5}]
        lab.study(slug="nested", pictures=[picture], conditions=nested, blocks_per_participant=2)
        lab.join("nested", external_id="finished").finish()
        guest = lab.join("nested", external_id="midway")
        guest.solve()
        _record_an_observer(lab, picture)
        expected = {
            "methods": METHODS,
            "games": lab.results("games", simulated=True),
            "nested": lab.results("nested"),
            "participant": {"token": guest.token, "state": guest.reload()},
        }
        (folder / "expected.json").write_text(json.dumps(expected))
        (folder / "archive.zip").write_bytes(
            lab.request("GET", "/studies/games/archive.zip").content
        )
        with lab.engine.begin() as connection:
            connection.exec_driver_sql("DELETE FROM credential")
        back_up(lab.engine, folder / "database.db")


if __name__ == "__main__":
    main()
