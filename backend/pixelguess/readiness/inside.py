"""What only the server can find out: about its worker, its disk and a study."""

import shutil
import tempfile
import time
from collections.abc import Iterator

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, delete, select

from pixelguess.database.engine import transaction
from pixelguess.database.tables import LooseFile, Study
from pixelguess.play import assignment
from pixelguess.readiness.findings import Finding, ok, problem, unchecked, warning
from pixelguess.settings import Settings
from pixelguess.studies import objections, texts
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.recruiting import Recruiter

WORKER_SECONDS = 10.0
LITTLE_BYTES, TOO_LITTLE_BYTES = 2e9, 2e8


def of_worker(engine: Engine) -> Finding:
    """It is given the smallest job there is: to wipe a file that has no parts."""
    try:
        with transaction(engine) as session:
            session.add(job := LooseFile())
    except OperationalError:
        return unchecked("worker", "The database cannot be written to.")
    waiting, deadline = {"id": job.id, "attempts": 0}, time.monotonic() + WORKER_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.1)
        with transaction(engine) as session:
            if not session.exec(select(LooseFile.id).filter_by(**waiting)).first():
                return ok("worker", "It is running.")
    with transaction(engine) as session:
        session.exec(delete(LooseFile).filter_by(**waiting))
    return problem(
        "worker",
        f"No worker took a job within {WORKER_SECONDS:g} seconds. Guesses would be stored, but "
        "there would be no results, exclusions or stopping rule.",
        "Run `pixelguess worker`, or with Docker `docker compose up --detach`. If it has only "
        "just been started, check again. Otherwise see its log.",
    )


def of_disk(settings: Settings) -> Finding:
    """Postgres does not tell how much room it has. Under Compose it shares this disk."""
    embedded = not settings.database_url
    free = shutil.disk_usage(settings.data_dir if embedded else tempfile.gettempdir()).free
    room = f"{free / 1e9:,.1f} GB is free" + ("" if embedded else " on the web server's disk")
    if free >= LITTLE_BYTES:
        return ok("disk", f"{room}." if embedded else f"{room}. Postgres may use another.")
    return (problem if free < TOO_LITTLE_BYTES else warning)(
        "disk",
        f"Only {room}. On a full disk, nobody can play on.",
        "Free some room, or enlarge the disk. `docker image prune` removes Docker's old images.",
    )


def of_study(session: Session, row: Study) -> Iterator[Finding]:
    study = load(session, row)
    yield _places(session, row.status, study)
    yield _consent(study.protocol.texts.get("consent", texts.DEFAULTS["consent"]))
    yield _return_link(study, study.protocol.recruiter)


def _places(session: Session, status: str, study: LoadedStudy) -> Finding:
    if status == "draft":
        return ok("places", "The link starts to work when you open the study.")
    if status != "open":
        return problem(
            "places", f"The study is {status}, so nobody new can join.", "Open it again."
        )
    assignment.take_stock(session, study)
    if assignment.free_places(session, study) <= 0:
        return problem("places", "The study is full.", "Raise its number of places under Design.")
    return ok("places", "The study is open, and has room.")


def _consent(text: str) -> Finding:
    if not texts.is_consent_template(text):
        return ok("consent", "The text is your own.")
    return problem(
        "consent",
        "The consent text is still the template, which names no researcher or ethics approval.",
        "Under Design, add who you are, how to reach you, who approved the study, and how long "
        "data and backups are kept.",
    )


def _return_link(study: LoadedStudy, recruiter: Recruiter) -> Finding:
    remedy = "Under Design, paste the link that the recruiter gives you as the finished link."
    for _, sentence in objections.no_way_back(study):
        return problem("return_link", sentence, remedy)
    finished = recruiter.exit("finished", "")
    if not finished.link:
        if not recruiter.id_parameter:
            return ok("return_link", "An open link needs none.")
        message = "People come with an id, but at the end get only a code and no link back."
        return warning("return_link", message, remedy)
    if recruiter.kind != "open" and finished.leads_to not in (recruiter.kind, None):
        return problem("return_link", "The finished link leads to another recruiter.", remedy)
    return ok("return_link", "Those who finish get a link back.")
