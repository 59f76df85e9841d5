"""Tags from a spreadsheet, which has a row for each picture and a column for each tag."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from pixelguess.database.tables import Picture
from pixelguess.errors import Invalid
from pixelguess.pictures.families import Families
from pixelguess.pictures.library import origin_of
from pixelguess.pictures.spreadsheets import Rows
from pixelguess.pictures.tags import Tags, folded
from pixelguess.web.plain_words import by_field
from pixelguess.wording import counted, listed

_NAME_HEADING = re.compile(
    r"(file|picture|image|photo|photograph|stimulus|path|name)([ _.-]?(file|name|path))*"
)
_ID_HEADING = re.compile(r"id|picture([ _.-]?id)?")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,3}$")
_MOST_FAULTS_NAMED = 20
_TAGS = TypeAdapter[dict[str, str]](Tags)


class _Finder:
    """Names match only a researcher's own pictures, since colleagues' files are named alike."""

    def __init__(self, families: Families, owner_id: int) -> None:
        self.families = families
        self._named: defaultdict[str, list[Picture]] = defaultdict(list)
        for picture in families.pictures.values():
            if picture.owner_id == owner_id:
                paths = _paths(picture.name)
                for name in {*paths, *(_EXTENSION.sub("", path) for path in paths)}:
                    self._named[name].append(picture)

    def by_name(self, cell: str) -> list[Picture]:
        """By as much of a path as matches. A version that shares the name follows by itself."""
        found = next((self._named[path] for path in _paths(cell) if path in self._named), [])
        return [picture for picture in found if self.families.source_of(picture) not in found]

    def by_id(self, cell: str) -> list[Picture]:
        picture = re.fullmatch("[0-9]{1,10}", cell) and self.families.pictures.get(int(cell))
        return [picture] if picture else []


def _paths(name: str) -> list[str]:
    """For a/b.png, both that and b.png."""
    steps = re.split(r"[/\\]", folded(name))
    return ["/".join(steps[start:]) for start in range(len(steps))]


@dataclass(frozen=True)
class _Layout:
    """`key` is the column that names the pictures. `ids` can tell apart those of one name."""

    headings: list[str]
    key: int
    ids: int | None

    @classmethod
    def of(cls, headings: list[str], rows: Rows, finder: _Finder) -> "_Layout":
        def headed(pattern: re.Pattern[str]) -> list[int]:
            return [at for at, heading in enumerate(headings) if pattern.fullmatch(heading)]

        def holds_files(at: int) -> bool:
            cells = (folded(row[at]) for row in rows.values() if at < len(row))
            return any(_EXTENSION.search(cell) and finder.by_name(cell) for cell in cells)

        ids = headed(_ID_HEADING)
        names = [at for at in headed(_NAME_HEADING) if at not in ids]
        key, *_ = *filter(holds_files, range(len(headings))), *names, *ids, 0
        return cls(headings, key, next(iter(ids), None))

    def pictures(self, row: list[str], finder: _Finder) -> list[Picture]:
        cells = dict(enumerate(row))
        name, id = cells.get(self.key, ""), "" if self.ids is None else cells.get(self.ids, "")
        named, numbered = finder.by_name(name), finder.by_id(id)
        if self.key == self.ids:
            named += [picture for picture in numbered if picture not in named]
        elif numbered and numbered[0] in named:
            named = numbered
        if not named:
            raise Invalid(
                f"no picture of yours is “{name[:100]}”" if name else "no picture is named"
            )
        if len(set(map(origin_of, named))) > 1:
            ids = listed(picture.id for picture in named)
            raise Invalid(f"“{name[:100]}” could be any of the pictures with ids {ids}")
        return named

    def tags(self, row: list[str]) -> dict[str, str]:
        """R and pandas put their row numbers in a first column with no heading."""
        tags = {}
        for at, cell in enumerate(row):
            heading = self.headings[at] if at < len(self.headings) else ""
            if cell and at not in (self.key, self.ids) and (at or heading):
                if not heading:
                    raise Invalid(f"“{cell[:100]}” is in a column with no heading")
                tags[heading] = cell
        try:
            return _TAGS.validate_python(tags)
        except ValidationError as error:
            [(name, fault), *_] = by_field(error.errors()).items()
            raise Invalid(f"{name[:100]} {fault}".strip(" .")) from error


def _headings(rows: Rows, finder: _Finder) -> tuple[list[str], Rows]:
    """And the rows below them. A title may stand above."""
    wide = {
        number: list(map(folded, row)) for number, row in rows.items() if sum(map(bool, row)) > 1
    }
    if not wide:
        raise Invalid("The sheet needs a column of file names or ids, and a column for each tag.")
    known = (
        number
        for number, row in wide.items()
        if any(map(_is_key_heading, row)) and not _names_a_file(row, finder)
    )
    top = next(known, min(wide))
    above = (row for number, row in wide.items() if number <= top)
    if any(_names_a_file(row, finder) for row in above):
        raise Invalid("The first row must be the headings, such as “file” and “kind”.")
    headings = wide[top]
    if twice := {heading for heading in headings if heading and headings.count(heading) > 1}:
        raise Invalid(f"Two columns are headed “{min(twice)[:100]}”.")
    below = {number: row for number, row in rows.items() if number > top}
    return headings, {n: row for n, row in below.items() if list(map(folded, row)) != headings}


def _is_key_heading(cell: str) -> bool:
    return bool(_NAME_HEADING.fullmatch(cell) or _ID_HEADING.fullmatch(cell))


def _names_a_file(row: list[str], finder: _Finder) -> bool:
    return any(
        finder.by_name(cell)
        for cell in row[:1] + list(filter(_EXTENSION.search, row))
        if not _is_key_heading(cell)
    )


def changes_from(rows: Rows, families: Families, owner_id: int) -> dict[int, dict[str, str]]:
    """The tags to set on each picture, by id, unless any row is at fault. Blanks set nothing."""
    finder = _Finder(families, owner_id)
    headings, rows = _headings(rows, finder)
    layout = _Layout.of(headings, rows, finder)
    changes: dict[int, dict[str, str]] = {}
    if faults := list(_gather(changes, layout, rows, finder)):
        named, others = faults[:_MOST_FAULTS_NAMED], len(faults) - _MOST_FAULTS_NAMED
        more = [f"There are faults in {counted(others, 'more row')}."] * (others > 0)
        raise Invalid(" ".join(["No tag was changed.", *named, *more]))
    if not any(changes.values()):
        raise Invalid("The sheet has no tags below its headings.")
    return changes


def _gather(
    changes: dict[int, dict[str, str]], layout: _Layout, rows: Rows, finder: _Finder
) -> Iterator[str]:
    """Fill in `changes`, and give a sentence for each row that is at fault."""
    for number, row in rows.items():
        try:
            pictures, tags = layout.pictures(row, finder), layout.tags(row)
            for picture in pictures:
                _add(changes.setdefault(picture.id, {}), tags, picture)
        except Invalid as fault:
            yield f"Row {number}: {fault}."


def _add(earlier: dict[str, str], tags: dict[str, str], picture: Picture) -> None:
    for name, value in tags.items():
        if folded(earlier.setdefault(name, value)) != folded(value):
            raise Invalid(f"an earlier row gave {picture.name} the {name} “{earlier[name]}”")
