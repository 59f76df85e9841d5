"""Which participants of several archives are one person. No archive says, so as to name nobody."""

import csv
import warnings
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from pixelguess.exports.reading import Reader
from pixelguess.wording import counted

# An archive's place among those pooled, and a participant's number in it.
Key = tuple[int, int]
IdFile = str | PathLike[str] | None
# A person's number in each archive, or None where they are not in it.
Numbers = Sequence[int | None]


def people(
    readers: Sequence[Reader],
    runs: Iterable[Key],
    ids: Sequence[IdFile] | None,
    same_people: Iterable[Numbers] | None,
) -> list[list[Key]]:
    """The `runs` of each person, in the order in which they joined."""
    ordered = sorted(runs, key=lambda key: (readers[key[0]].joined_at[key[1]], key))
    groups, first = DisjointSet(ordered), dict[str, Key]()
    known = dict(_recruiter_ids(readers, ids)) if ids else {}
    for key in filter(known.__contains__, ordered):
        groups.merge(first.setdefault(known[key], key), key)
    for numbers in same_people or ():
        keys = [key for key in _keys(readers, numbers) if key in groups]
        for key in keys:
            groups.merge(keys[0], key)
    if same_people is None and readers[1:] and (unknown := len(set(ordered) - set(known))):
        warnings.warn(
            f"With no recruiter id, {counted(unknown, 'participant')} had to be taken for "
            "different people. If some were in two studies, the intervals are too narrow, and a "
            "picture that they met again can make a bound too low. Give `ids`, or `same_people`, "
            "which is [] if nobody was.",
            stacklevel=3,
        )
    found: dict[Key, list[Key]] = {}
    for key in ordered:
        found.setdefault(groups[key], []).append(key)
    return list(found.values())


def as_numbers(runs: Sequence[Key], archives: int) -> list[Numbers]:
    """One person's rows of `same_people`. A further run in one archive needs a further row."""
    last = dict(runs)
    rows = [last, *(last | {place: number} for place, number in runs if last[place] != number)]
    return [list(map(row.get, range(archives))) for row in rows if runs[1:]]


def _recruiter_ids(readers: Sequence[Reader], files: Sequence[IdFile]) -> Iterator[tuple[Key, str]]:
    if isinstance(files, str) or len(files) != len(readers):
        raise ValueError("`ids` needs a list with one file, or None, for each archive")
    for place, (reader, file) in enumerate(zip(readers, files, strict=True)):
        if file is None:
            continue
        rows = csv.DictReader(Path(file).read_text("utf-8-sig", "replace").splitlines())
        if not {"recruiter_id", "participant", "joined_at"} <= set(rows.fieldnames or ()):
            raise ValueError(f"{file} is not a study's recruiter-ids.csv")
        # Participants' numbers recur on other servers, but not with the same times.
        ours = {(str(id), f"{at:%Y-%m-%dT%H:%M:%SZ}") for id, at in reader.joined_at.items()}
        matching = [row for row in rows if (row["participant"], row["joined_at"]) in ours]
        if rows.line_num > 1 and not matching:
            raise ValueError(f"{file} is not of the study in archive {place + 1}")
        for row in matching:
            yield (place, int(row["participant"])), row["recruiter_id"].casefold()


def _keys(readers: Sequence[Reader], numbers: Numbers) -> Iterator[Key]:
    if len(numbers) != len(readers):
        raise ValueError("each of `same_people` needs a number, or None, for each archive")
    for place, number in enumerate(numbers):
        if number is not None:
            if number not in readers[place].kinds:
                raise ValueError(f"archive {place + 1} has no participant {number}")
            yield place, number
