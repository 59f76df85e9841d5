"""How many came, got how far, and were excluded. Live and the methods text both say these."""

from collections import Counter
from typing import get_args

from pydantic import BaseModel, Field
from sqlmodel import Session, case, col, func, select

from pixelguess.database.tables import ExitCount, Invitation, Participant, Study, Tally
from pixelguess.participants.exclusion import BY_RESEARCHER, NOT_SENT, is_excluded
from pixelguess.participants.listing import Stage, stage
from pixelguess.play.assignment import usable_blocks
from pixelguess.play.browsers import MET_AGAIN
from pixelguess.play.enrolment import Kind
from pixelguess.studies.edition import load
from pixelguess.studies.recruiting import PageExit


class CellProgress(BaseModel):
    picture: int
    condition: str
    usable_blocks: int = Field(
        description="Blocks of finished or active runs that are not excluded"
    )


class Progress(BaseModel):
    consented: int = Field(description="Everyone who joined and has not withdrawn")
    stages: dict[Stage, int]
    excluded: int
    exclusions: dict[str, int] = Field(
        description="`excluded` by reason: a rule's, if one was broken"
    )
    reinstated: int = Field(description="Kept by a researcher, though they broke a rule")
    withdrawn: int
    invited: int = Field(0, description="Those of `consented` whom a researcher had invited")
    assigned: dict[str, int] = Field({}, description="Those of them who were given each condition")
    page_exits: dict[PageExit, int] = Field(
        description="How often the page showed each of its own exits; only the count is kept"
    )
    cells: list[CellProgress]


def progress(session: Session, row: Study, kind: Kind) -> Progress:
    study, real = load(session, row), kind == "person"
    reason = col(Participant.researcher_reason)
    automatic = case((reason.in_([MET_AGAIN, NOT_SENT]), reason)).label("automatic")
    decided = col(Participant.excluded_by_researcher)
    facts = select(stage(study), decided, col(Tally.excluded_by_rule), automatic)
    ours = facts.select_from(Participant).filter_by(study_id=row.id, kind=kind).outerjoin(Tally)
    people = ours.subquery()
    groups = session.connection().execute(
        people.select().add_columns(func.count()).group_by(*people.c)
    )
    stages, exclusions, reinstated = dict.fromkeys(get_args(Stage), 0), Counter[str](), 0
    for reached, decision, broken_rule, cause, count in groups:
        stages[reached] += count
        if is_excluded(decision, broken_rule):
            exclusions[broken_rule or cause or BY_RESEARCHER] += count
        elif broken_rule:
            reinstated += count
    usable = usable_blocks(session, study, kind)
    exits = dict(
        session.exec(select(ExitCount.exit, ExitCount.count).filter_by(study_id=row.id)).all()
    )
    theirs = select(Invitation.condition).join(Participant).filter_by(kind=kind)
    invited = Counter(session.exec(theirs.where(Invitation.study_id == row.id)))
    return Progress(
        invited=invited.total(),
        assigned={
            it.name: invited[it.name] for it in study.protocol.conditions if invited[it.name]
        },
        consented=sum(stages.values()),
        stages=stages,
        excluded=exclusions.total(),
        exclusions=dict(sorted(exclusions.items())),
        reinstated=reinstated,
        withdrawn=row.withdrawals * real,
        page_exits={name: exits.get(name, 0) * real for name in get_args(PageExit)},
        cells=[
            CellProgress(picture=c.picture.id, condition=c.condition.name, usable_blocks=usable[id])
            for id, c in study.cells.items()
        ],
    )
