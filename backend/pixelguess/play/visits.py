"""Where each visitor stands. A crowd that opens one link shares the same few queries."""

from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Engine
from sqlmodel import Session, col, select

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Participant, Study
from pixelguess.errors import Invalid
from pixelguess.play import assignment, known_ids
from pixelguess.play.links import Link, TwoIds
from pixelguess.play.standing import obstacle
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.recruiting import Recruiter


@dataclass(frozen=True)
class Visit:
    """`standing` is why they cannot join afresh: a refusal's cause, `bad_link` or `two_ids`.

    `recruiter` is None if the link can be nobody's. `departure` is how they left, if they have.
    """

    study: LoadedStudy
    recruiter: Recruiter | None
    external_id: str | None = None
    standing: str | None = None
    departure: str | None = None


def look_up(engine: Engine, links: list[Link]) -> list[Visit | None]:
    """None for a link to no study, or to a draft. Nothing is written."""
    visits: dict[Link, Visit] = {}
    with transaction(engine) as session:
        for slug in {link.slug for link in links}:
            if (row := lifecycle.find(session, slug)) and row.status != "draft":
                own = {link for link in links if link.slug == slug}
                visitors = _Visitors(session, row, own)
                visits |= {link: visitors.visit(link) for link in own}
    return [visits.get(link) for link in links]


class _Visitors:
    def __init__(self, session: Session, row: Study, links: set[Link]) -> None:
        self.status, self.study = row.status, load(session, row)
        self.present, former = self.study.protocol.recruiter, self.study.former_recruiters
        ids = {id for link in links for id in _ids(link, [self.present, *former.values()])}
        self.joined = known_ids.joined(session, row.id, ids)
        self.departed = known_ids.departed(session, row, ids)
        self.took_part = known_ids.took_part_earlier(session, self.study.protocol, ids)
        if self.study.protocol.max_participants:
            assignment.take_stock(session, self.study)
        self.places = assignment.free_places(session, self.study)
        self.former_open_link = _open_link_in_use(session, self.study)

    def visit(self, link: Link) -> Visit:
        try:
            return self._by_former_recruiter(link) or self._by_present_recruiter(link)
        except Invalid as fault:
            standing = "two_ids" if isinstance(fault, TwoIds) else "bad_link"
            return Visit(self.study, None, standing=standing)

    def _by_former_recruiter(self, link: Link) -> Visit | None:
        """Whoever joined before the recruiter changed keeps their link."""
        for edition, former in self.study.former_recruiters.items():
            for id in _ids(link, [former]):
                if (known := self.joined.get(id)) and known.participant.edition == edition:
                    return Visit(self.study, former, known.external_id, "joined")
        if self.former_open_link and not link.values(self.present.id_parameter or ""):
            # Only their browser knows whose an open link is. To anyone else it lacks an id.
            return Visit(self.study, self.former_open_link, standing="bad_link")
        return None

    def _by_present_recruiter(self, link: Link) -> Visit:
        id = link.external_id(self.present)
        if known := self.joined.get(id or ""):
            return Visit(self.study, self.present, known.external_id, "joined")
        departure = self.departed.get(id or "")
        standing = obstacle(self.status, self.places, departure, id in self.took_part)
        return Visit(self.study, self.present, id, standing, departure)


def _ids(link: Link, recruiters: list[Recruiter]) -> set[str]:
    ids = set()
    for recruiter in recruiters:
        with suppress(Invalid):
            ids.add(link.external_id(recruiter))
    return set(filter(None, ids))


def _open_link_in_use(session: Session, study: LoadedStudy) -> Recruiter | None:
    """A former open link works for as long as any run that came by it is unfinished."""
    former = study.former_recruiters
    if not (editions := [number for number, was in former.items() if not was.id_parameter]):
        return None
    runs = select(Participant.edition).filter_by(study_id=study.id, kind="person", exit=None)
    edition = session.exec(runs.where(col(Participant.edition).in_(editions)).limit(1)).first()
    return None if edition is None else former[edition]
