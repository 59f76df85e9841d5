"""The large studies and files that the heavy actions work on. Each is made when first needed."""

import io
import itertools
import math
import re
import time
from functools import cached_property

import numpy as np
import tifffile
from sqlalchemy import String, cast, func, literal, select, text
from sqlmodel import Session

from benchmarks.harness import default_study
from benchmarks.seeding import seed_runs
from pixelguess.database import bulk
from pixelguess.database.engine import table_of, upsert
from pixelguess.database.tables import (
    Block,
    BlockColumn,
    Guess,
    Measurement,
    Participant,
    Recruit,
    Study,
    Tally,
)
from pixelguess.picture_stats.machine_measures import version
from tests.support.lab import API, Lab, bearer

_JOBS = re.compile(r'^pixelguess_jobs\S*"unfinished"} [1-9]', re.MULTILINE)
_RESULTS = re.compile(r"^pixelguess_stale_studies [1-9]", re.MULTILINE)


class BusyLab(Lab):
    def __init__(self, service, lab, prolific):
        super().__init__(lab.http, lab.token)
        self.service, self.pictures, self._numbers = service, lab.pictures, itertools.count()
        self.prolific, self.http.timeout = prolific, 600
        self._unmeasured(self.get("/pictures", limit=1000)["items"])

    def _unmeasured(self, pictures):
        """Their ids. The worker's measuring of them would run on beside every later action."""
        rows = [{"id": each["id"], "due_at": None, "version": version()} for each in pictures]
        with self.service.database() as connection, Session(connection) as session:
            connection.execute(upsert(session, Measurement).on_conflict_do_nothing(), rows)
        return [row["id"] for row in rows]

    def settle(self, but_for_results=False):
        """Wait until the worker has nothing left to do."""

        def behind():
            metrics = self.page("/metrics")
            return _JOBS.search(metrics) or (_RESULTS.search(metrics) and not but_for_results)

        while behind():
            time.sleep(0.2)

    def download(self, *paths):
        """Addresses under the API's prefix, with what comes thrown away."""
        for path in paths:
            with self.http.stream("GET", API + path, headers=bearer(self.token)) as reply:
                sum(map(len, reply.raise_for_status().iter_raw()))

    def change(self, method, path, body=None):
        self.request(method, path, json=body).raise_for_status()

    def new_slug(self):
        return f"study-{next(self._numbers)}"

    def fractals(self, count, size):
        recipes = ({"size": size, "seed": next(self._numbers)} for _ in range(count))
        return self._unmeasured([self.post("/pictures/fractals", recipe) for recipe in recipes])

    def tiffs(self, megabytes):
        """A function that gives another uncompressed colour TIFF of this size at each call."""
        shape = megabytes * 1_000_000 // 12_000, 4000, 3
        pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
        tifffile.imwrite(file := io.BytesIO(), pixels)
        return lambda: file.getvalue() + next(self._numbers).to_bytes(4)

    @cached_property
    def wide_design(self):
        """The largest that is allowed: 2,000 cells, of which each participant plays 100."""
        return {
            "title": "2,000 cells",
            "pictures": self.fractals(500, size=32),
            "conditions": [{"name": f"{n} tenths", "deleted": n / 10} for n in range(1, 5)],
            "trials_per_block": 10,
            "blocks_per_participant": 100,
            "onboarding": False,
        }

    @cached_property
    def wide(self):
        """An open study of that design, with a block in every cell."""
        default_study(self, slug := self.new_slug(), **self.wide_design)
        self.add_runs(slug, 20)
        return slug

    def add_runs(self, slug, count):
        for _ in range(count):
            seed_runs(self.service, slug, 1)

    @cached_property
    def large(self):
        """A paused study with a million guesses, by people with recruiter ids and a bonus."""
        default_study(self, slug := self.new_slug(), bonus_per_point=0.01)
        seeded = seed_runs(self.service, slug, 20_000)
        self.post(f"/studies/{slug}/pause")
        self.multiply(slug, math.ceil(1_000_000 / seeded))
        return slug

    def multiply(self, slug, times):
        self.settle()
        with self.service.database() as connection:
            _multiply(connection, slug, times)
        self.settle()


def _multiply(connection, slug, times):
    """Copy each run with what the worker made of it, which would take the worker minutes."""
    study, person = table_of(Study), table_of(Participant).c
    touch = study.update().filter_by(slug=slug).values(revision=study.c.revision + 1)
    ours = person.study_id == connection.scalar(touch.returning(study.c.id))
    name = "id" + cast(person.id, String)
    recruits = select(person.id, person.study_id, name, name).where(ours)
    names = ["participant_id", "study_id", "external_id", "folded_id"]
    connection.execute(table_of(Recruit).insert().from_select(names, recruits))
    ids = connection.scalars(select(person.id).where(ours).order_by(person.id)).all()
    counters = bulk.id_counters(connection)
    for copy in range(times - 1):
        shift = counters["participant"] + 1 - ids[0] + copy * (ids[-1] + 1 - ids[0])
        for model in (Participant, Recruit, Block, Guess, Tally, BlockColumn):
            _copy_rows(connection, table_of(model), ids, shift)
    counters["participant"] = connection.scalar(select(func.max(person.id)))
    bulk.set_id_counters(connection, counters)
    connection.execute(text("ANALYZE"))


def _copy_rows(connection, table, ids, shift):
    key = next(iter(table.primary_key))
    unique = (table.c.get(name) for name in ("join_digest", "external_id", "folded_id"))
    changed = {key: key + shift} | {c: c + literal(f"-{shift}") for c in unique if c is not None}
    rows = select(*(changed.get(column, column) for column in table.c)).where(key.in_(ids))
    connection.execute(table.insert().from_select(list(table.c), rows))
