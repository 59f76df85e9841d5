"""The worker's jobs, done in the test's own process."""

import threading
from dataclasses import replace

from sqlmodel import col, update

from pixelguess.database.engine import transaction
from pixelguess.errors import Invalid
from pixelguess.worker.attempt import Attempt
from pixelguess.worker.kinds import KINDS
from tests.support.lab import bearer


class Killed(BaseException):
    """Ends a try as the death of its worker does, with nothing written."""


def page(lab, path):
    reply = lab.http.get(path, headers=bearer(lab.token))
    assert reply.status_code == 200
    return reply.text


def kind_of(table):
    return next(kind for kind in KINDS if kind.table is table)


def due(engine, table):
    with transaction(engine) as session:
        return kind_of(table).due(session)


def attempt(engine, table, id, compute=None, stop=None, **changes):
    """One try, made as the worker makes it. `changes` are to the kind of job."""
    compute = compute or (lambda function, id, report: function(engine, id, report))
    kind = replace(kind_of(table), **changes)
    Attempt(engine, kind, id, compute, stop or threading.Event()).make()


def work(engine, table, only=None):
    """Do all that is due, and raise any fault, which the worker would only log.

    Jobs that other tests left in a shared lab are ended unworked, if `only` names some.
    """
    faults = []

    def run(engine, id, runner):
        if only is not None and id not in only:
            raise Invalid("left by another test")
        try:
            return kind_of(table).run(engine, id, runner)
        except Exception as error:
            faults.extend([] if isinstance(error, Invalid) else [error])
            raise

    while ids := due(engine, table):
        for id in ids:
            attempt(engine, table, id, run=run)
            if faults:
                raise faults[0]


def skip_waits(engine, table):
    """As if the jobs' back-off, or their workers' silence, had lasted long enough."""
    with transaction(engine) as session:
        session.exec(update(table).where(col(table.due_at) > 0).values(due_at=1))
