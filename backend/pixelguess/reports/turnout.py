"""The counts of participants that a methods section gives."""

from collections import Counter
from dataclasses import dataclass, field

from sqlmodel import Session, col, func, select

from pixelguess.database.tables import Participant, Study, Tally
from pixelguess.participants import listing
from pixelguess.results.study_trials import KINDS
from pixelguess.studies.edition import load

BY_RESEARCHER = "the researchers’ decision"


@dataclass
class Turnout:
    """`reinstated` broke a rule but were kept. `analysed` gave at least one trial that counts."""

    withdrawn: int
    stages: Counter[str] = field(default_factory=Counter)
    exclusions: Counter[str] = field(default_factory=Counter)
    reinstated: int = 0
    analysed: int = 0

    @property
    def consented(self) -> int:
        return self.stages.total() + self.withdrawn


def count(session: Session, study: Study, simulated: bool) -> Turnout:
    everyone = select(
        listing.stage(load(session, study)),
        col(Participant.excluded_by_researcher),
        col(Tally.excluded_by_rule),
        func.coalesce(Tally.solved, 0),
    )
    ours = everyone.select_from(Participant).filter_by(study_id=study.id, kind=KINDS[simulated])
    turnout = Turnout(withdrawn=0 if simulated else study.withdrawals)
    for stage, decision, broken_rule, solved in session.exec(ours.outerjoin(Tally)):
        turnout.stages[stage] += 1
        if decision is False or not (decision or broken_rule):
            turnout.reinstated += bool(broken_rule)
            turnout.analysed += solved > 0
        else:
            turnout.exclusions[broken_rule or BY_RESEARCHER] += 1
    return turnout
