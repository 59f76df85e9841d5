"""The study that a new installation starts with."""

import csv
from importlib.resources import files

from sqlmodel import Session

from pixelguess.database.tables import Account
from pixelguess.pictures import library
from pixelguess.studies import lifecycle
from pixelguess.studies.protocol import Protocol

SLUG = "demo"


def create(session: Session, owner: Account) -> None:
    folder = files("pixelguess.pictures") / "demo"
    pictures = []
    for row in csv.DictReader(
        (folder / "CREDITS.tsv").read_text("utf-8").splitlines(), dialect="excel-tab"
    ):
        credit = library.Credit(name=row["title"], source=row["author"], licence=row["licence"])
        content = (folder / row["file"]).read_bytes()
        pictures.append(library.add_own(session, owner, content, credit))
    pictures.append(library.add_fractal(session, owner, library.FractalRecipe()))
    protocol = Protocol(
        slug=SLUG,
        title="How predictable are pictures?",
        pictures=[picture.id for picture in pictures],
        trials_per_block=25,
        blocks_per_participant=2,
        catch_trials=6,
    )
    lifecycle.set_status(session, lifecycle.create(session, owner, protocol), "open")
