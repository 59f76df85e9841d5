"""The methods' account of what was changed after a study opened."""

from collections.abc import Iterator, Sequence

from pixelguess.studies.history import PastEdition
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import counted, listed


def planned(history: Sequence[PastEdition]) -> Protocol:
    """The protocol with which the study opened."""
    return [edition for edition in history if not edition.after_opening][-1].protocol


def sentences(history: Sequence[PastEdition]) -> Iterator[str]:
    """An edition that changed only codes or publishing counts with the one before it."""
    amended = [edition for edition in history if edition.after_opening and _deed(edition)]
    if not amended:
        return
    ends = [edition.number for edition in amended] + [history[-1].number + 1]

    def joined(first: int, end: int) -> str:
        under = (edition.participants for edition in history if first <= edition.number < end)
        return f"{counted(sum(under), 'participant')} joined"

    yield "This text describes the protocol with which the study opened, and under which"
    yield f"{joined(0, ends[0])}. It was changed afterwards."
    for edition, end in zip(amended, ends[1:], strict=True):
        when = f"{edition.made_at.day} {edition.made_at:%B %Y at %H:%M} UTC"
        yield f"On {when} (edition {edition.number}) we {_deed(edition)};"
        yield f"{joined(edition.number, end)} under that edition."


def _deed(edition: PastEdition) -> str:
    if edition.reopened:
        return "reopened the study, which had closed and whose results could be seen"
    changes = [str(change) for change in edition.changes if change.bears_on_methods]
    return f"changed {listed(changes)}" if changes else ""
