"""Joining a study, and withdrawing from it."""

import secrets
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, StrictBool, field_validator
from sqlalchemy import Engine
from sqlmodel import Session, col, delete, select

from pixelguess.accounts import audit
from pixelguess.accounts.credentials import digest
from pixelguess.database.engine import transaction, upsert
from pixelguess.database.tables import ExitCount, Participant, Recruit, Study, Withdrawn
from pixelguess.errors import Conflict, Invalid, Outdated, Refusal
from pixelguess.play import assignment, tokens
from pixelguess.play.run import Run
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.recruiting import PageExit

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
    admissions = _Admissions(session, lifecycle.touch(session, found.id), applications)
    answers = [admissions.answer(application) for application in applications]
    if not admissions.newcomers:
        session.connection().execute(lifecycle.UNTOUCH, {"id": found.id})
    runs = _enter(session, admissions.study, [newcomer for newcomer, _ in admissions.newcomers])
    session.add_all(
        Recruit(
            participant_id=newcomer.id,
            study_id=found.id,
            external_id=external_id,
            folded_id=external_id.casefold(),
        )
        for newcomer, external_id in admissions.newcomers
        if external_id
    )
    return [
        answer
        if isinstance(answer, Refusal)
        else _admission(answer, application, runs.get(answer.id))
        for answer, application in zip(answers, applications, strict=True)
    ]


class _Admissions:
    """Decides on applications one after another, under the study's lock."""

    def __init__(self, session: Session, row: Study, applications: list[Application]) -> None:
        self.status, self.study = row.status, load(session, row)
        self.places = assignment.free_places(session, self.study)
        self.newcomers: list[tuple[Participant, str | None]] = []
        keys = [digest(application.join_key) for application in applications]
        same_key = select(Participant).where(col(Participant.join_digest).in_(keys))
        self.by_key = {p.join_digest: p for p in session.exec(same_key.filter_by(study_id=row.id))}
        ids = [a.external_id for a in applications if a.external_id and a.external_id.isprintable()]
        gone = select(Withdrawn.digest).filter_by(study_id=row.id)
        digests = set(session.exec(gone)) if ids and row.withdrawals else set()
        self.withdrawn = {id for id in ids if _spellings(row, id) & digests}
        self.by_id = by_recruiter_id(session, row.id, ids) if ids else {}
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
        if self.status != "open":
            raise Conflict(f"The study is not open: it is {self.status}.")
        if application.external_id in self.withdrawn:
            raise Conflict("Someone who withdrew cannot take part again.")
        if self.places <= 0:
            raise Conflict("The study is full.")
        if application.consent_version not in (None, self.study.texts.consent_version):
            raise Outdated("The consent text has changed. Load the page again and read it.")
        newcomer = _participant(self.study, "person", application.join_key)
        self.places -= 1
        self.by_key[newcomer.join_digest] = newcomer
        if application.external_id:
            self.newcomers_by_id[application.external_id.casefold()] = newcomer
        self.newcomers.append((newcomer, application.external_id))
        return newcomer


def by_recruiter_id(session: Session, study_id: int, ids: list[str]) -> dict[str, Participant]:
    """Those of `ids` who have joined, in whatever letter case. The very same spelling wins."""
    query = select(Recruit, Participant).join(Participant).where(Recruit.study_id == study_id)
    query = query.where(col(Recruit.folded_id).in_([id.casefold() for id in ids]))
    rows = session.exec(query.order_by(col(Participant.id).desc())).all()
    exact = {recruit.external_id: person for recruit, person in rows}
    folded = {recruit.folded_id: person for recruit, person in rows}
    return {id: exact.get(id, folded[id.casefold()]) for id in ids if id.casefold() in folded}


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


def _enter(session: Session, study: LoadedStudy, newcomers: list[Participant]) -> dict[int, Run]:
    """Store them, and give the runs of those who have no checks to pass first."""
    session.add_all(newcomers)
    session.flush()
    if study.protocol.onboarding or not newcomers:
        return {}
    return {run.participant: run for run in assignment.assign(session, study, newcomers)}


def _admission(participant: Participant, application: Application, run: Run | None) -> Admission:
    if participant.join_digest != digest(application.join_key):
        return Admission(tokens.sign(participant, "back"), None, run)
    return Admission(tokens.sign(participant, "play"), tokens.sign(participant, "withdraw"), run)


def add_participants(session: Session, row: Study, kind: Kind, count: int) -> list[str]:
    """Tokens for previews or simulated participants, who take no one's place."""
    study = load(session, lifecycle.touch(session, row.id))
    if count * study.protocol.blocks_per_participant * len(study.cells) > MOST_CHOICES_AT_ONCE:
        raise Invalid("That is too many participants at once for so large a design. Ask for fewer.")
    added = [_participant(study, kind, secrets.token_hex()) for _ in range(count)]
    _enter(session, study, added)
    return [tokens.sign(participant, "play") for participant in added]


def count_exit(session: Session, slug: str, exit: PageExit) -> None:
    if not (study := lifecycle.find(session, slug)) or study.status == "draft":
        raise lifecycle.no_such_study(slug)
    first = upsert(session, ExitCount).values(study_id=study.id, exit=exit, count=1)
    one_more = {"count": ExitCount.count + 1}
    session.exec(first.on_conflict_do_update(index_elements=["study_id", "exit"], set_=one_more))


def _salted(study: Study, external_id: str) -> str:
    return digest(f"{study.id} {study.created_at!r} {external_id}")


def _spellings(study: Study, external_id: str) -> set[str]:
    """The hashes that a withdrawal may have left. Release 0.1.0 hashed the id as it was written."""
    cases = str, str.casefold, str.lower, str.upper, str.capitalize, str.title
    return {_salted(study, case(external_id)) for case in cases}


def withdraw(session: Session, token: str) -> None:
    """Delete a run, with its guesses, its recruiter id and what researchers wrote about it."""
    participant, _ = tokens.verify(session, token, "withdraw")
    study = lifecycle.touch(session, participant.study_id)
    if recruit := session.get(Recruit, participant.id):
        # They have seen the answers, so they must not start afresh.
        session.merge(Withdrawn(study_id=study.id, digest=_salted(study, recruit.folded_id)))
    if session.exec(delete(Participant).filter_by(id=participant.id)).rowcount:
        study.withdrawals += 1
        audit.record_as(
            session, "participant", "withdrew", f"participant {participant.id}", study.id
        )
