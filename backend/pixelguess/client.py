"""A Python client for the researchers' REST routes."""

import csv
import io
import json
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import httpx

from pixelguess.bearer import authorization
from pixelguess.errors import Refusal
from pixelguess.exports import formulas
from pixelguess.prolific_client import ProlificClient

if TYPE_CHECKING:
    from pixelguess.pictures.decoding.sources import Source
    from pixelguess.science.predictors.models import Model

Row = dict[str, Any]


class ApiError(Refusal):
    """The server refused. The message is its reason, and `status` the HTTP status."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Client:
    """Methods that give a list give rows, which `pandas.DataFrame` takes as they are."""

    def __init__(self, url: str, token: str) -> None:
        self.api = url.rstrip("/") + "/api/v1"
        headers = authorization(token)
        timeout = httpx.Timeout(600, connect=10)
        self._http = httpx.Client(base_url=self.api, headers=headers, timeout=timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, **options: Any) -> Any:
        """Call any route under `/api/v1` that answers in JSON. `options` go to httpx."""
        with self._reply(method, path, **options) as reply:
            return reply.json() if reply.read() else None

    def upload(self, path: "Source", **fields: Any) -> Row:
        """Add a picture, in any form that `prepare` takes.

        `fields` are `name`, `size`, `bits`, `crop`, `linear`, `stretch`, `source`, `licence`
        and `tags`.
        """
        from pixelguess.pictures.decoding.sources import as_file

        if isinstance(crop := fields.get("crop"), tuple | list):
            fields["crop"] = ",".join(map(str, crop))
        if isinstance(tags := fields.get("tags"), dict):
            fields["tags"] = json.dumps(tags)
        file = as_file(path, bool(fields.get("linear")))
        return dict(self.request("POST", "/pictures", files={"file": file}, data=fields))

    def pictures(self, **tags: str) -> list[Row]:
        """All of them, or those with these tags."""
        return self._listed("/pictures", tag=[f"{name}:{value}" for name, value in tags.items()])

    def tag(self, pictures: int | Iterable[int], **tags: str | None) -> None:
        """Set tags on pictures and on their versions. None removes one, and other tags stay."""
        ids = _ids(pictures)
        for name, value in tags.items():
            self.request("POST", "/tags", json={"pictures": ids, "name": name, "value": value})

    def tag_from_spreadsheet(self, path: str | PathLike[str]) -> list[int]:
        """From a CSV or .xlsx file with a row for each picture. Gives the ids that changed."""
        reply = self.request("POST", "/tags/spreadsheet", content=Path(path).read_bytes())
        return list(reply["changed"])

    def add_versions(self, pictures: int | Iterable[int], *transforms: str) -> list[int]:
        """The ids of each photograph's versions, such as "inverted". All five, if none is named."""
        body = {"pictures": _ids(pictures)} | ({"transforms": transforms} if transforms else {})
        return list(self.request("POST", "/versions", json=body)["versions"])

    def set_region(self, picture: int, region: "Source | None") -> None:
        """A black and white picture or an array of booleans, in which true can be a target."""
        from pixelguess.pictures.decoding.sources import as_file

        method, content = ("DELETE", None) if region is None else ("PUT", as_file(region)[1])
        self.request(method, f"/pictures/{picture}/region", content=content)

    def levels(self, picture: int) -> list[list[int]]:
        return list(self.request("GET", f"/pictures/{picture}/levels")["levels"])

    def create_study(self, slug: str, title: str, pictures: list[int], **protocol: Any) -> Row:
        body = {"slug": slug, "title": title, "pictures": pictures, **protocol}
        return dict(self.request("POST", "/studies", json=body))

    def create_from_template(self, name: str, slug: str, title: str, pictures: list[int]) -> Row:
        body = {"slug": slug, "title": title, "pictures": pictures}
        return dict(self.request("POST", f"/templates/{name}/studies", json=body))

    def check(self, slug: str | None = None) -> list[Row]:
        """What would go wrong for a participant, as seen from here: a row for each check."""
        from pixelguess.readiness.remote import check

        link = self.api.removesuffix("/api/v1") + (f"/s/{slug}" if slug else "")
        token = self._http.headers["Authorization"].removeprefix("Bearer ")
        return [finding.model_dump() for finding in check(link, token)]

    def open_study(self, slug: str) -> Row:
        return dict(self.request("POST", f"/studies/{slug}/open"))

    def studies(self) -> list[Row]:
        return self._listed("/studies")

    def results(self, slug: str, simulated: bool = False, wait: float = 10) -> list[Row]:
        """A row for each cell. It waits up to `wait` seconds for the worker to be up to date."""
        current = self._wait_for_worker(slug, wait)
        rows = self._table(slug, "results")
        return [row | {"up_to_date": current} for row in rows if row["simulated"] == simulated]

    def contrast(self, slug: str, by: str, a: str, b: str, wait: float = 10, **options: Any) -> Row:
        """The difference b − a, by a tag, a question or "condition". It waits as `results` does.

        `options` are `measure`, `within` and `simulated`. With `model`, the name of one that has
        been added, the measure is what people add to that model.
        """
        self._wait_for_worker(slug, wait)
        path, query = f"/studies/{slug}", {"by": by, "a": a, "b": b, **options}
        if (name := query.pop("model", None)) is not None:
            path, query = self._model_path(slug, name), {"measure": "people_add"} | query
        return dict(self.request("GET", f"{path}/contrast", params=query))

    def add_model(self, slug: str, name: str, model: "Model", replace: bool = False) -> int:
        """Run a model here on the study's counted trials, and upload only its probabilities.

        Run again, it plays only the newer trials, and three old ones. If it answers those otherwise
        than before, or with `replace`, it takes the old model's place and plays them all. Gives the
        number of trials that it uploaded.
        """
        from pixelguess.replay.adding import add

        def request(method: str, path: str, **options: Any) -> Any:
            return self.request(method, f"/studies/{slug}/models{path}", **options)

        with tempfile.TemporaryDirectory() as folder:
            self.download(slug, "archive.zip", archive := Path(folder, "archive.zip"))
            return add(request, archive, name, model, replace)

    def pool(self, *slugs: str, **options: Any) -> Row:
        """`pg.pool` of studies that you own, with people recognised by their recruiter ids."""
        from pixelguess.replay.pooling import pool

        with tempfile.TemporaryDirectory() as folder:

            def saved(slug: str, name: str) -> Path:
                self.download(slug, name, path := Path(folder, f"{slug}-{name}"))
                return path

            archives = [saved(slug, "archive.zip") for slug in slugs]
            return pool(archives, [saved(slug, "recruiter-ids.csv") for slug in slugs], **options)

    def delete_model(self, slug: str, name: str) -> None:
        self.request("DELETE", self._model_path(slug, name))

    def model_cells(
        self, slug: str, name: str, simulated: bool = False, wait: float = 10
    ) -> list[Row]:
        """What people add to this model, with a row for each cell. It waits as `results` does."""
        self._wait_for_worker(slug, wait)
        path = f"{self._model_path(slug, name)}/cells"
        return list(self.request("GET", path, params={"simulated": simulated})["cells"])

    def ranking(self, slug: str, simulated: bool = False, wait: float = 10) -> list[Row]:
        """A row for people, each predictor and each model in each condition, best first.

        It waits as `results` does.
        """
        self._wait_for_worker(slug, wait)
        found = self.request("GET", f"/studies/{slug}/ranking", params={"simulated": simulated})
        return [
            {"condition": each["condition"], "bits": each["bits"]} | row
            for each in found["conditions"]
            for row in each["rows"]
        ]

    def invite(self, slug: str, label: str | None = None, condition: str | None = None) -> Row:
        """Invite an observer, perhaps to one condition. The reply has their own `link`."""
        body = {"label": label, "condition": condition}
        return dict(self.request("POST", f"/studies/{slug}/invitations", json=body))

    def observers(self, slug: str, simulated: bool = False, wait: float = 10) -> list[Row]:
        """A row for each observer and condition. It waits as `results` does."""
        self._wait_for_worker(slug, wait)
        return self._listed(f"/studies/{slug}/observers", simulated=simulated)

    def prolific(self, slug: str, token: str) -> ProlificClient:
        """A study's drafts, submissions and bonuses on Prolific. `token` is Prolific's."""
        return ProlificClient(self.request, slug, token)

    def participants(self, slug: str) -> list[Row]:
        """With a key `answer_NAME` for each question."""
        questions = self.request("GET", f"/studies/{slug}").get("questions", ())
        worded = (f"answer_{it['name']}" for it in questions if it["kind"] in ("choice", "text"))
        return self._table(slug, "participants", **dict.fromkeys(worded, _text))

    def trials(self, slug: str) -> list[Row]:
        return self._table(slug, "trials")

    def guesses(self, slug: str) -> list[Row]:
        return self._table(slug, "guesses")

    def download(self, slug: str, name: str, path: str | PathLike[str], **query: Any) -> None:
        """Save an export, such as `archive.zip`. The file appears only once it is whole."""
        partial, export = Path(f"{path}.partial"), f"/studies/{slug}/{name}"
        with self._reply("GET", export, params=query or None) as reply, partial.open("wb") as file:
            file.writelines(reply.iter_bytes())
        partial.replace(path)

    def _wait_for_worker(self, slug: str, seconds: float) -> bool:
        deadline, path = time.monotonic() + seconds, f"/studies/{slug}/results"
        while not self.request("GET", path)["up_to_date"]:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.2)
        return True

    def _model_path(self, slug: str, name: str) -> str:
        for model in self._listed(path := f"/studies/{slug}/models"):
            if model["name"] == name.strip():
                return f"{path}/{model['id']}"
        raise ApiError(404, f"The study has no model called “{name}”.")

    def _listed(self, path: str, **query: Any) -> list[Row]:
        rows: list[Row] = []
        while True:
            page = self.request("GET", path, params=query | {"offset": len(rows), "limit": 1000})
            rows += page["items"]
            if not page["items"] or len(rows) >= page["total"]:
                return rows

    def _table(self, slug: str, table: str, **own: Callable[[str], Any]) -> list[Row]:
        with self._reply("GET", f"/studies/{slug}/{table}.csv") as reply:
            names, *rows = csv.reader(io.StringIO(reply.read().decode(), newline=""))
        parsers = [(_PARSERS | own).get(name) or cache(_value) for name in names]
        columns = map(map, parsers, zip(*rows, strict=True))
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]

    @contextmanager
    def _reply(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as reply:
                if not reply.is_success:
                    reply.read()
                    ours = reply.headers.get("content-type") == "application/json"
                    unknown = f"{reply.url} answered {reply.status_code} {reply.reason_phrase}"
                    raise ApiError(reply.status_code, reply.json()["detail"] if ours else unknown)
                yield reply
        except httpx.TransportError as error:
            raise ConnectionError(f"No whole answer came from {self.api}: {error}") from error


def _ids(pictures: int | Iterable[int]) -> list[int]:
    """Also from NumPy's and pandas' integers, which JSON does not take."""
    return list(map(int, pictures if isinstance(pictures, Iterable) else [pictures]))


def _text(cell: str) -> str | None:
    return formulas.unescaped(cell) or None


def _value(cell: str) -> Any:
    try:
        return json.loads(cell.lower()) if cell else None
    except ValueError:
        return cell


def _numbers(cell: str) -> list[int] | None:
    return list(map(int, cell.split())) or None


_PARSERS: dict[str, Callable[[str], Any]] = {
    "condition": _text,
    "picture_name": _text,
    "exclusion_reason": _text,
    "label": _text,
    "assigned_condition": _text,
    "histogram": _numbers,
    "stakes": _numbers,
}
