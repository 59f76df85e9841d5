"""Joining a study, and withdrawing from it."""

import secrets
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, StrictBool, field_validator
from sqlalchemy import Engine
from sqlmodel import Session, col, delete, select

from pixelguess.accounts import audit
from pixelguess.accounts.credentials import digest
from pixelguess.database.engine import table_of, transaction
from pixelguess.database.tables import Participant, Recruit, Study
from pixelguess.errors import Invalid, Outdated, Refusal
from pixelguess.play import assignment, known_ids, tokens
from pixelguess.play.browsers import Seen, give_runs
from pixelguess.play.run import Run
from pixelguess.play.standing import TurnedAway, obstacle
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.recruiting import is_id

Kind = Literal["person", "simulated", "preview"]
# Cells are chosen under the study's lock, which guesses wait for.
MOST_CHOICES_AT_ONCE = 500_000


class Application(BaseModel, extra="forbid"):
    consent: StrictBool
    consent_version: str | None = Field(
        None, max_length=64, description="The version that was shown; the current one if left out"
    )
    external_id: str | None = Field(None, max_length=200, description="The recruiter's id")
    join_key: str = Field(
        default_factory=lambda: secrets.token_urlsafe(24),
        pattern=r"^[A-Za-z0-9_-]{16,64}$",
        description="A random string. Sending it again gives the same run and the same reply",
    )
    seen: Seen = []
    shared_browser: StrictBool = Field(
        False, description="Someone has joined this study from the same browser before"
    )

    @field_validator("consent")
    @classmethod
    def _require_consent(cls, given: bool) -> bool:
        if not given:
            raise ValueError("nobody can take part without consenting")
        return given


@dataclass(frozen=True)
class Admission:
    token: str
    withdrawal_token: str | None
    new_run: Run | None


def store_applications(
    engine: Engine, batch: list[tuple[str, Application]]
) -> list[Admission | Exception]:
    """Admit or refuse each application to a study's slug, with one commit for each study."""
    outcomes: dict[int, Admission | Exception] = {}
    for slug in {slug for slug, _ in batch}:
        places = [place for place, (wanted, _) in enumerate(batch) if wanted == slug]
        try:
            with transaction(engine) as session:
                answers = _admit(session, slug, [batch[place][1] for place in places])
        except Refusal as refusal:
            answers = [refusal] * len(places)
        outcomes.update(zip(places, answers, strict=True))
    return [outcomes[place] for place in range(len(batch))]


def _admit(
    session: Session, slug: str, applications: list[Application]
) -> list[Admission | Exception]:
    if not (found := lifecycle.find(session, slug)):
        raise lifecycle.no_such_study(slug)
    assignment.take_stock(session, load(session, found))
    admissions = _Admissions(session, lifecycle.touch(session, found.id), applications)
    answers = [admissions.answer(application) for application in applications]
    if not admissions.newcomers:
        session.connection().execute(lifecycle.UNTOUCH, {"id": found.id})
    runs = _enter(session, admissions.study, [(one, it.seen) for one, it in admissions.newcomers])
    _store_ids(session, admissions.newcomers)
    return [
        answer
        if isinstance(answer, Refusal)
        else _admission(answer, application, runs.get(answer.id))
        for answer, application in zip(answers, applications, strict=True)
    ]


def _store_ids(session: Session, newcomers: list[tuple[Participant, Application]]) -> None:
    recruits = [
        {
            "participant_id": one.id,
            "study_id": one.study_id,
            "external_id": id,
            "folded_id": id.casefold(),
        }
        for one, application in newcomers
        if (id := application.external_id)
    ]
    if recruits:
        session.connection().execute(table_of(Recruit).insert(), recruits)


class _Admissions:
    """Decides on applications one after another, under the study's lock."""

    def __init__(self, session: Session, row: Study, applications: list[Application]) -> None:
        self.status, self.study = row.status, load(session, row)
        self.places = assignment.free_places(session, self.study)
        self.newcomers: list[tuple[Participant, Application]] = []
        keys = [digest(application.join_key) for application in applications]
        same_key = select(Participant).where(col(Participant.join_digest).in_(keys))
        self.by_key = {p.join_digest: p for p in session.exec(same_key.filter_by(study_id=row.id))}
        ids = [a.external_id for a in applications if a.external_id and is_id(a.external_id)]
        self.departed = known_ids.departed(session, row, ids)
        joined = known_ids.joined(session, row.id, ids)
        self.by_id = {id: known.participant for id, known in joined.items()}
        self.newcomers_by_id: dict[str, Participant] = {}

    def answer(self, application: Application) -> Participant | Refusal:
        try:
            self.study.protocol.recruiter.check_id(application.external_id)
            return self._returning(application) or self._newcomer(application)
        except Refusal as refusal:
            return refusal

    def _returning(self, application: Application) -> Participant | None:
        id = application.external_id or ""
        by_id = self.by_id.get(id) or self.newcomers_by_id.get(id.casefold())
        return by_id or self.by_key.get(digest(application.join_key))

    def _newcomer(self, application: Application) -> Participant:
        departure = self.departed.get(application.external_id or "")
        if cause := obstacle(self.status, self.places, departure):
            raise TurnedAway(cause)
        if application.consent_version not in (None, self.study.texts.consent_version):
            raise Outdated("The consent text has changed. Load the page again and read it.")
        newcomer = _participant(self.study, "person", application.join_key)
        newcomer.shared_browser = application.shared_browser
        self.places -= 1
        self.by_key[newcomer.join_digest] = newcomer
        if application.external_id:
            self.newcomers_by_id[application.external_id.casefold()] = newcomer
        self.newcomers.append((newcomer, application))
        return newcomer


def _participant(study: LoadedStudy, kind: Kind, join_key: str) -> Participant:
    return Participant(
        study_id=study.id,
        kind=kind,
        secret=secrets.token_bytes(32),
        seed=secrets.token_bytes(16),
        join_digest=digest(join_key),
        edition=study.edition,
        consent_version=study.texts.consent_version,
        # So that whoever filters an export by `excluded` drops the previews too.
        excluded_by_researcher=True if kind == "preview" else None,
        researcher_reason="preview" if kind == "preview" else None,
        next_check="display" if study.protocol.onboarding else None,
    )


def _enter(
    session: Session, study: LoadedStudy, newcomers: list[tuple[Participant, Seen]]
) -> dict[int, Run]:
    """Store them, and give the runs of those who have no checks to pass first."""
    if not newcomers:
        return {}
    table = table_of(Participant)
    rows = [one.model_dump(exclude={"id"}) for one, _ in newcomers]
    stored = table.insert().returning(table.c.join_digest, table.c.id)
    ids = {key: id for key, id in session.connection().execute(stored, rows)}  # noqa: C416
    for one, _ in newcomers:
        one.id = ids[one.join_digest]
    if study.protocol.onboarding:
        return {}
    return {run.participant: run for run in give_runs(session, study, newcomers)}


def _admission(participant: Participant, application: Application, run: Run | None) -> Admission:
    if participant.join_digest != digest(application.join_key):
        return Admission(tokens.sign(participant, "back"), None, run)
    return Admission(tokens.sign(participant, "play"), tokens.sign(participant, "withdraw"), run)


def add_participants(session: Session, row: Study, kind: Kind, count: int) -> list[str]:
    """Tokens for previews or simulated participants, who take no one's place."""
    assignment.take_stock(session, load(session, row), kind)
    study = load(session, lifecycle.touch(session, row.id))
    if count * study.protocol.blocks_per_participant * len(study.cells) > MOST_CHOICES_AT_ONCE:
        raise Invalid("That is too many participants at once for so large a design. Ask for fewer.")
    added = [_participant(study, kind, secrets.token_hex()) for _ in range(count)]
    _enter(session, study, [(one, []) for one in added])
    return [tokens.sign(participant, "play") for participant in added]


def withdraw(session: Session, token: str) -> None:
    participant, _ = tokens.verify(session, token, "withdraw")
    erase(session, participant, "participant", "withdrew")


def erase(session: Session, participant: Participant, actor: str, action: str) -> None:
    """Delete a run, with its guesses, its recruiter id and what researchers wrote about it."""
    study = lifecycle.touch(session, participant.study_id)
    if recruit := session.get(Recruit, participant.id):
        # They have seen the answers, so they must not start afresh.
        known_ids.record_departure(session, study, recruit.external_id, known_ids.WITHDREW)
    if session.exec(delete(Participant).filter_by(id=participant.id)).rowcount:
        study.withdrawals += 1
        audit.record_as(session, actor, action, f"participant {participant.id}", study.id)
