"""Joining a study, and withdrawing from it."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, StrictBool, field_validator, model_validator
from sqlalchemy import Engine, bindparam
from sqlmodel import Session, col, delete

from pixelguess.accounts import audit
from pixelguess.accounts.credentials import digest
from pixelguess.database import bulk
from pixelguess.database.engine import table_of
from pixelguess.database.tables import Invitation, Participant, Recruit, Study
from pixelguess.errors import NotSignedIn, Outdated, Refusal
from pixelguess.play import assignment, invitations, known_ids, sittings, tokens
from pixelguess.play.answers import made_up
from pixelguess.play.browsers import Seen, give_runs
from pixelguess.play.checks import FIRST_CHECK, PendingCheck
from pixelguess.play.run import Run
from pixelguess.play.standing import TurnedAway, obstacle
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.recruiting import is_id

Kind = Literal["person", "simulated", "preview"]
_PARTICIPANTS = table_of(Participant)
_ENTER = _PARTICIPANTS.insert().returning(_PARTICIPANTS)
_BY_KEY = _PARTICIPANTS.select().where(
    col(Participant.study_id) == bindparam("study"),
    col(Participant.join_digest).in_(bindparam("digests", expanding=True)),
)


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
    invitation: str | None = Field(
        None,
        pattern=invitations.KEY,
        description="From an observer's own link. It is their `join_key`",
    )
    next_sitting: StrictBool = Field(True, description="Start it, if they are between two")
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

    @model_validator(mode="after")
    def _join_by_invitation(self) -> Self:
        self.join_key = self.invitation or self.join_key
        return self


@dataclass(frozen=True)
class Admission:
    """`start` is the run or the check that has just been given, if any."""

    token: str
    withdrawal_token: str | None
    start: Run | PendingCheck | None


def store_applications(
    engine: Engine, batch: list[tuple[str, Application]]
) -> list[Admission | Exception]:
    """Admit or refuse each application to a study's slug."""
    outcomes = {
        slug: iter(_admit_all(engine, slug, [each for to, each in batch if to == slug]))
        for slug in {slug for slug, _ in batch}
    }
    return [next(outcomes[slug]) for slug, _ in batch]


def _admit_all(
    engine: Engine, slug: str, applications: list[Application]
) -> list[Admission | Exception]:
    answers: list[Admission | Exception] = []
    try:
        with Session(engine, expire_on_commit=False) as session:
            if not (row := lifecycle.find(session, slug)):
                raise lifecycle.no_such_study(slug)
            for turn in assignment.in_turns(load(session, row), applications):
                answers += _admit(session, row, turn)
                session.commit()
    except Refusal as refusal:
        answers += [refusal] * (len(applications) - len(answers))
    return answers


def _admit(
    session: Session, row: Study, applications: Sequence[Application]
) -> list[Admission | Refusal]:
    assignment.take_stock(session, study := load(session, row))
    took_part = known_ids.took_part_earlier(session, study.protocol, _ids(applications))
    admissions = _Admissions(session, lifecycle.touch(session, row.id), applications, took_part)
    answers = [admissions.answer(application) for application in applications]
    if not admissions.newcomers:
        session.connection().execute(lifecycle.UNTOUCH, {"id": row.id})
    sittings.start(session, admissions.back_for_more)
    entered, starts = _enter(
        session, admissions.study, "person", admissions.newcomers, admissions.invited
    )
    known = admissions.known | entered
    return [
        key if isinstance(key, Refusal) else _admission(known[key], application, starts.get(key))
        for key, application in zip(answers, applications, strict=True)
    ]


def _ids(applications: Sequence[Application]) -> list[str]:
    return [a.external_id for a in applications if a.external_id and is_id(a.external_id)]


class _Admissions:
    """Decides on applications one after another, under the study's lock.

    A run is named by its *key*, the digest of the `join_key` that began it.
    """

    def __init__(
        self, session: Session, row: Study, applications: Sequence[Application], took_part: set[str]
    ) -> None:
        self.status, self.study, self.took_part = row.status, load(session, row), took_part
        self.places = assignment.free_places(session, self.study)
        self.newcomers: dict[str, Application] = {}
        keys = [digest(application.join_key) for application in applications]
        self.known = _by_key(
            session.connection().execute(_BY_KEY, {"study": row.id, "digests": keys})
        )
        ids = _ids(applications)
        self.departed = known_ids.departed(session, row, ids)
        joined = known_ids.joined(session, row.id, ids)
        self.known |= {one.join_digest: one for _, one in joined.values()}
        self.by_id = {id: one.join_digest for id, (_, one) in joined.items()}
        self.newcomers_by_id: dict[str, str] = {}
        self.invited = invitations.by_digest(session, row.id, [a.invitation for a in applications])
        self.back_for_more: list[int] = []

    def answer(self, application: Application) -> str | Refusal:
        try:
            self._check_way_in(application)
            key = self._returning(application) or self._newcomer(application)
        except Refusal as refusal:
            return refusal
        if (
            application.next_sitting
            and key in self.known
            and self.known[key].exit == sittings.BETWEEN
        ):
            self.back_for_more.append(self.known[key].id)
        return key

    def _check_way_in(self, application: Application) -> None:
        """An invited observer needs no recruiter id."""
        if application.invitation and digest(application.invitation) not in self.invited:
            raise NotSignedIn("This invitation is not one of the study's, or has been deleted.")
        if application.external_id is not None or not application.invitation:
            self.study.protocol.recruiter.check_id(application.external_id)

    def _returning(self, application: Application) -> str | None:
        id, key = application.external_id or "", digest(application.join_key)
        by_id = self.by_id.get(id) or self.newcomers_by_id.get(id.casefold())
        return by_id or (key if key in self.known or key in self.newcomers else None)

    def _newcomer(self, application: Application) -> str:
        id = application.external_id or ""
        if cause := obstacle(self.status, self.places, self.departed.get(id), id in self.took_part):
            raise TurnedAway(cause)
        if application.consent_version not in (None, _consent_version(self.study, application)):
            raise Outdated("The consent text has changed. Load the page again and read it.")
        self.places -= 1
        self.newcomers[key := digest(application.join_key)] = application
        if application.external_id:
            self.newcomers_by_id[application.external_id.casefold()] = key
        return key


def _consent_version(study: LoadedStudy, application: Application) -> str:
    return study.texts.consent(bool(application.invitation)).version


def _by_key(rows: Iterable[Any]) -> dict[str, Participant]:
    """Plain rows stand for participants here: making one of those costs a fifth of an arrival."""
    return {row.join_digest: row for row in rows}


def _enter(
    session: Session,
    study: LoadedStudy,
    kind: Kind,
    newcomers: dict[str, Application],
    invited: Mapping[str, Invitation] = {},
) -> tuple[dict[str, Participant], dict[str, Run | PendingCheck]]:
    """Store them, and give each their first check or, if there are none, their run."""
    if not newcomers:
        return {}, {}
    rows = [
        _row(study, kind, key, application) | invitations.passed_on(invited.get(key))
        for key, application in newcomers.items()
    ]
    entered = _by_key(session.connection().execute(_ENTER, rows))
    for key in invited.keys() & entered.keys():
        invited[key].participant_id, invited[key].label = entered[key].id, None
    _store_ids(session, [(one, newcomers[key].external_id) for key, one in entered.items()])
    if study.protocol.onboarding:
        return entered, dict.fromkeys(entered, FIRST_CHECK)
    runs = give_runs(session, study, [(one, newcomers[key].seen) for key, one in entered.items()])
    return entered, dict(zip(entered, runs, strict=True))


def _row(study: LoadedStudy, kind: Kind, key: str, application: Application) -> dict[str, Any]:
    row: dict[str, Any] = {
        "study_id": study.id,
        "kind": kind,
        "secret": secrets.token_bytes(32),
        "seed": secrets.token_bytes(16),
        "join_digest": key,
        "edition": study.edition,
        "consent_version": _consent_version(study, application),
        "shared_browser": application.shared_browser,
        "next_check": FIRST_CHECK.name if study.protocol.onboarding else None,
    }
    if kind == "simulated":
        row["answers"] = made_up(study.protocol, key)
    # So that whoever filters an export by `excluded` drops the previews too.
    excluded = {"excluded_by_researcher": True, "researcher_reason": "preview"}
    return row | excluded if kind == "preview" else row


def _store_ids(session: Session, newcomers: list[tuple[Participant, str | None]]) -> None:
    recruits = [(one.id, one.study_id, id, id.casefold()) for one, id in newcomers if id]
    columns = "participant_id", "study_id", "external_id", "folded_id"
    bulk.add(session.connection(), table_of(Recruit), columns, recruits)


def _admission(
    participant: Participant, application: Application, start: Run | PendingCheck | None
) -> Admission:
    if participant.join_digest != digest(application.join_key):
        return Admission(tokens.sign(participant, "back"), None, start)
    return Admission(tokens.sign(participant, "play"), tokens.sign(participant, "withdraw"), start)


def add_participants(engine: Engine, study_id: int, kind: Kind, count: int) -> list[str]:
    """Tokens for previews or simulated participants, who take no one's place."""
    added: list[Participant] = []
    anyone = Application(consent=True)
    with Session(engine, expire_on_commit=False) as session:
        study = load(session, session.get_one(Study, study_id))
        for turn in assignment.in_turns(study, range(count)):
            assignment.take_stock(session, study, kind)
            study = load(session, lifecycle.touch(session, study_id))
            keys = (secrets.token_hex() for _ in turn)
            added += _enter(session, study, kind, dict.fromkeys(keys, anyone))[0].values()
            session.commit()
    return [tokens.sign(one, "play") for one in sorted(added, key=lambda one: one.id)]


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
