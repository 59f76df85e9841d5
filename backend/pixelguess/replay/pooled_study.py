"""One study with the pictures of several, which must have had the same conditions."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from pixelguess.studies.contrast import Contrast
from pixelguess.studies.edition import LoadedStudy, StudyCell, assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import Question
from pixelguess.studies.study_pictures import StudyPicture
from pixelguess.wording import listed


def merged(
    studies: Sequence[LoadedStudy], contrasts: Iterable[Contrast]
) -> tuple[LoadedStudy, dict[StudyCell, StudyCell]]:
    """With its cell for each of theirs. It plans the contrasts that all of them planned."""
    for other in studies[1:]:
        _require_same_conditions(studies[0], other)
    designs = [study.protocol for study in studies]
    planned = [it for it in designs[0].contrasts if all(it in d.contrasts for d in designs)]
    compared = planned + [it for it in contrasts if it not in planned]
    pictures = _pictures(studies, by := {contrast.by for contrast in compared})
    distinct, visits = dict.fromkeys(pictures.values()), max(s.blocks_per_picture for s in studies)
    design = {
        "pictures": [picture.id for picture in distinct],
        "contrasts": compared,
        "questions": _questions(designs, by),
        # A longer block uncovers more pixels, so taking the longest keeps a sweep's bound true.
        "trials_per_block": max(design.trials_per_block for design in designs),
        "blocks_per_participant": visits,
        "sessions": 1,
        "nested": visits > 1,
    }
    study = assemble(0, designs[0].model_copy(update=design), list(distinct))
    ours = {(cell.picture, cell.condition.name): cell for cell in study.cells.values()}
    theirs = chain(*(each.cells.values() for each in studies))
    return study, {cell: ours[pictures[cell.picture], cell.condition.name] for cell in theirs}


def _require_same_conditions(*studies: LoadedStudy) -> None:
    a, b = ({it.name: dict(it) for it in study.protocol.conditions} for study in studies)
    if a == b:
        return
    if a.keys() != b.keys():
        told = [listed(f"“{name}”" for name in names) for names in (a, b)]
    else:
        name = next(name for name in a if a[name] != b[name])
        fields = [field for field in a[name] if a[name][field] != b[name][field]]
        told = [f"“{name}” with {listed(f'{f}={it[name][f]}' for f in fields)}" for it in (a, b)]
    has = (f"{study.protocol.slug} has {it}" for study, it in zip(studies, told, strict=True))
    raise ValueError(f"only studies with the same conditions can be pooled: {', but '.join(has)}")


def _questions(designs: Sequence[Protocol], compared: set[str]) -> list[Question]:
    """A number means the same whatever its limits. A scale's points mean what its labels say."""
    found: dict[str, Question] = {}
    offered = attrgetter("kind", "options", "least_label", "most_label")
    for it in chain(*(design.questions for design in designs)):
        first = found.setdefault(it.name, it)
        if it.name not in compared:
            continue
        if offered(first) != offered(it):
            raise ValueError(f"the studies offered different answers to the question {it.name}")
        if (first.text, first.when) != (it.text, it.when):
            both = (f"“{each.text}” {each.when} the task" for each in (first, it))
            warnings.warn(f"For {it.name}, the studies asked {listed(both)}.", stacklevel=4)
        if it.kind == "number":
            found[it.name] = first.model_copy(update={"least": None, "most": None})
    return list(found.values())


def _pictures(studies: Sequence[LoadedStudy], by: set[str]) -> dict[StudyPicture, StudyPicture]:
    """A picture is known by its levels. It keeps its first name and, if that is free, its id."""
    by_region = any(it.targets == "region" for it in studies[0].protocol.conditions)
    alike: dict[Hashable, list[StudyPicture]] = {}
    for study in studies:
        copies = Counter[Hashable]()  # within one study, they stay apart
        for it in study.pictures:
            region = it.region.tobytes() if by_region and it.region is not None else None
            copies[content := (it.levels.tobytes(), it.bits, region)] += 1
            alike.setdefault((content, copies[content]), []).append(it)
    pooled, taken = dict[StudyPicture, StudyPicture](), set[int]()
    spare = max(picture.id for picture in chain(*alike.values()))
    for same in alike.values():
        id = (spare := spare + 1) if same[0].id in taken else same[0].id
        taken.add(id)
        pooled |= dict.fromkeys(same, replace(same[0], id=id, tags=_tags(same, by)))
    return pooled


def _tags(same: Sequence[StudyPicture], compared: set[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for name, value in chain(*(picture.tags.items() for picture in same)):
        if tags.setdefault(name, value).casefold() != value.casefold() and name in compared:
            both = f"“{tags[name]}” in one archive and “{value}” in another"
            raise ValueError(f"{same[0].name} cannot be compared by {name}: it is {both}")
    return tags
