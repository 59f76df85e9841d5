"""The earlier studies whose participants a study turns away: its `exclude_studies`."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from pixelguess.database.tables import Account, Edition, Member, Study
from pixelguess.errors import Invalid
from pixelguess.studies.deleting import EXISTS
from pixelguess.studies.protocol import Protocol


def of(session: Session, protocol: Protocol) -> Sequence[Study]:
    if not protocol.exclude_studies:
        return []
    return session.exec(select(Study).where(col(Study.slug).in_(protocol.exclude_studies))).all()


def on_offer(session: Session, account: Account) -> Sequence[str]:
    """Excluding a study shows who took part in it, which only its owners may know."""
    owned = select(Member.study_id).filter_by(account_id=account.id, role="owner")
    allowed = EXISTS if account.administrator else col(Study.id).in_(owned)
    return session.exec(select(Study.slug).where(allowed).order_by(col(Study.id).desc())).all()


def check(session: Session, account: Account, protocol: Protocol, before: Protocol | None) -> None:
    """What another owner has added may stay. A stranger's study is refused as if it were none."""
    own = {protocol.slug, before.slug} if before else {protocol.slug}
    if own.intersection(protocol.exclude_studies):
        raise Invalid.about("exclude_studies", "A study cannot exclude its own participants.")
    added = set(protocol.exclude_studies).difference(before.exclude_studies if before else ())
    if added and (unknown := added.difference(on_offer(session, account))):
        sentence = f"You own no study {min(unknown)!r}, so its participants cannot be turned away."
        raise Invalid.about("exclude_studies", sentence)


def excluding(session: Session, slug: str) -> list[Study]:
    """The studies that turn away this one's participants."""
    present = (col(Edition.study_id) == Study.id) & (col(Edition.number) == Study.edition)
    lists = select(Study.id, col(Edition.protocol)["exclude_studies"]).join(Edition, present)
    found = session.exec(lists.where(EXISTS).order_by(col(Study.id))).all()
    return [session.get_one(Study, id) for id, slugs in found if slug in (slugs or ())]
