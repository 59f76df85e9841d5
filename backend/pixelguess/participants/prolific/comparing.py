"""Prolific's submissions beside the runs here: who can be approved, and what does not agree."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Update
from sqlmodel import case, col, update

from pixelguess.database.pacing import paced
from pixelguess.database.tables import Participant, Study
from pixelguess.errors import Conflict
from pixelguess.participants.exclusion import NOT_SENT
from pixelguess.participants.listing import Stage
from pixelguess.participants.prolific import drafts
from pixelguess.participants.prolific.actions import Action, linked
from pixelguess.participants.prolific.service import Submission
from pixelguess.participants.recruits import Recruited, recruited
from pixelguess.play import known_ids
from pixelguess.play.browsers import MET_AGAIN
from pixelguess.studies import lifecycle
from pixelguess.wording import counted

# Prolific lists a submission before it sends its person here. This allows for its list to lag.
GRACE_SECONDS = 120
RUNS_IN_A_STEP = 100
WAITING = "AWAITING REVIEW"
_SUBMITTED = {WAITING, "APPROVED", "PARTIALLY APPROVED"}
Finding = Literal[
    "never_sent",
    "code_without_run",
    "code_without_finish",
    "repeated",
    "not_returned",
    "finished_here_only",
    "timed_out_with_work",
    "returned_with_work",
    "fault",
    "withdrew",
    "just_arrived",
    "to_approve",
    "agreed",
]

# Neither overrides a researcher's decision.
_DECISION, _MET_AGAIN = col(Participant.excluded_by_researcher), col(Participant.met_again)
_EXCLUDE = (
    update(Participant)
    .where(_DECISION.is_(None))
    .values(excluded_by_researcher=True, researcher_reason=NOT_SENT)
)
_UNDO = (
    update(Participant)
    .filter_by(excluded_by_researcher=True, researcher_reason=NOT_SENT)
    .values(
        excluded_by_researcher=case((_MET_AGAIN, True)),
        researcher_reason=case((_MET_AGAIN, MET_AGAIN)),
    )
)


class Row(BaseModel):
    finding: Finding
    prolific_id: str
    submission: str | None = None
    status: str | None = Field(None, description="The submission's, on Prolific")
    code: str | None = Field(None, description="The completion code that they gave")
    participant: int | None = None
    stage: Stage | None = None
    solved_trials: int | None = None


class Comparison(BaseModel):
    rows: list[Row] = Field(description="One for each submission, and for each run that has none")
    excluded: list[int] = Field(description="Participants whose runs have now stopped counting")
    restored: list[int] = Field(description="Those whom Prolific has turned out to know")
    held_back: int = Field(description="Unknown ids left alone, because they are the majority")
    warnings: list[str]


@dataclass(frozen=True)
class _Sides:
    rows: list[Row]
    people: dict[int, Recruited]


def _both_sides(action: Action) -> _Sides:
    """The runs are read last, so that nobody can have a submission newer than their run."""
    asked_at, theirs = time.time(), defaultdict[str, list[Submission]](list)
    for submissions in action.submissions().values():
        for each in submissions:
            theirs[each.participant_id.casefold()].append(each)
    with action.transaction() as session:
        everyone = recruited(session, action.study)
        ours = {one.recruit.external_id.casefold(): one for one in reversed(everyone)}
        study = session.get_one(Study, action.study.id)
        claims = {id for id, own in theirs.items() if any(it.status in _SUBMITTED for it in own)}
        departed = known_ids.departed(session, study, claims - ours.keys())
    rows = [
        row
        for id, submissions in theirs.items()
        for row in _of_one_id(action, submissions, ours.get(id), departed.get(id))
    ]
    for one in everyone:
        if one.recruiter == "prolific" and one.recruit.external_id.casefold() not in theirs:
            recent = one.participant.joined_at > asked_at - GRACE_SECONDS
            rows.append(_row("just_arrived" if recent else "never_sent", one))
    return _Sides(rows, {one.participant.id: one for one in everyone})


def _row(finding: Finding, run: Recruited | None, there: Submission | None = None) -> Row:
    row = Row(finding=finding, prolific_id=run.recruit.external_id if run else "")
    if run:
        row.participant, row.stage = run.participant.id, run.stage
        row.solved_trials = run.solved_trials
    if there:
        row.prolific_id, row.submission = there.participant_id, there.id
        row.status, row.code = there.status, there.study_code
    return row


def _of_one_id(
    action: Action, submissions: list[Submission], run: Recruited | None, departure: str | None
) -> Iterator[Row]:
    """A sitting earns one reward, however many submissions claim it."""
    study, last = action.study, action.study.protocol.sessions
    recruiter = study.recruiter_of(run.participant) if run else study.protocol.recruiter
    exits = {way_out.code: name for name, way_out in recruiter.exits.items() if way_out.code}
    earlier = {recruiter.after_sitting(number).code: number for number in range(1, last)}
    done = 0 if not run else last if run.stage == "finished" else run.participant.sittings_done
    rewarded = set[int]()
    # Those approved come first, then those waiting.
    for each in sorted(
        submissions, key=lambda it: (it.status not in _SUBMITTED, it.status == WAITING)
    ):
        finding: Finding = "agreed"
        sitting = earlier.get(code := (each.study_code or "").strip(), last)
        if each.status not in _SUBMITTED:
            finding = "agreed" if sitting in rewarded else _of_no_claim(each, run)
        elif sitting > done:
            finding = _of_a_claim(each, exits.get(code), run, departure)
        else:
            if each.status == WAITING:
                finding = "repeated" if sitting in rewarded else "to_approve"
            rewarded.add(sitting)
        yield _row(finding, run, each)


def _of_a_claim(
    there: Submission, exit: str | None, run: Recruited | None, departure: str | None
) -> Finding:
    """For someone who has given Prolific a code, and has no finished run."""
    if exit in ("finished", None) and departure != known_ids.WITHDREW:
        return "code_without_finish" if run else "code_without_run"
    if there.status != WAITING:
        return "agreed"
    if exit in ("finished", None):
        return "withdrew"
    return "fault" if exit == "fault" else "not_returned"


def _of_no_claim(there: Submission, run: Recruited | None) -> Finding:
    if run and run.stage == "finished":
        return "finished_here_only"
    if run and run.solved_trials and there.status in ("TIMED-OUT", "RETURNED"):
        return "timed_out_with_work" if there.status == "TIMED-OUT" else "returned_with_work"
    return "agreed"


def compare(action: Action, exclude_majority: bool) -> Comparison:
    studies = map(action.prolific.study, action.linked)
    warnings = [warning for there in studies for warning in drafts.differences(action, there)]
    sides = _both_sides(action)
    sent = {row.participant for row in sides.rows if row.participant and row.submission}
    unknown = [
        row.participant
        for row in sides.rows
        if row.participant
        and row.finding == "never_sent"
        and sides.people[row.participant].participant.excluded_by_researcher is None
    ]
    held_back = len(unknown) if len(unknown) > len(sent) and not exclude_majority else 0
    if held_back:
        warnings.append(
            f"Prolific does not know {counted(held_back, 'id')}, which is most of them, so none "
            "was excluded. If another study there sends people here, link it."
        )
    wronged = [id for id in sent if sides.people[id].participant.researcher_reason == NOT_SENT]
    with action.transaction() as session:
        action.log(
            session, "compared with Prolific", f"it sent {counted(len(sent), 'participant')}"
        )
    excluded = _change(action, [] if held_back else unknown, _EXCLUDE, f"excluded as {NOT_SENT}")
    restored = _change(action, sorted(wronged), _UNDO, "found on Prolific after all")
    return Comparison(
        rows=sides.rows,
        excluded=excluded,
        restored=restored,
        held_back=held_back,
        warnings=warnings,
    )


def _change(action: Action, ids: Sequence[int], change: Update, logged_as: str) -> list[int]:
    """In steps, since guesses wait for the study's lock. Gives those whom it changed."""
    id, changed = col(Participant.id), list[int]()
    for at in range(0, len(ids), RUNS_IN_A_STEP):
        step = change.where(id.in_(ids[at : at + RUNS_IN_A_STEP])).returning(id)
        with paced(action.engine) as session:
            study = lifecycle.touch(session, action.study.id)
            if [row.prolific_id for row in linked(session, study.id)] != action.linked:
                raise Conflict("The linked studies changed meanwhile. Compare again.")
            if these := sorted(session.connection().scalars(step)):
                action.log(session, logged_as, counted(len(these), "participant"))
        changed += these
    return changed


def approve(action: Action, only: Collection[str] | None) -> list[str]:
    """The finishers who are waiting, excluded or not. Gives their submissions."""
    rows = _both_sides(action).rows
    waiting = [row.submission for row in rows if row.finding == "to_approve" and row.submission]
    if due := [id for id in waiting if only is None or id in only]:
        # Logged first, since Prolific may act on a request that it never answers.
        with action.transaction() as session:
            action.log(session, "asked Prolific to approve", counted(len(due), "submission"))
        action.prolific.approve(due)
    return due
