"""The slow lanes' work, done in the test's own process."""

from pixelguess.database.tables import Measurement
from pixelguess.picture_stats.stored_measures import queue_played_pictures
from pixelguess.worker.leases import claim
from pixelguess.worker.tasks import outcome


def work(engine, jobs, only=None):
    """Jobs that other tests left in a shared lab are ended unworked, if `only` names some."""
    if jobs is Measurement:
        queue_played_pictures(engine)
    while lease := claim(engine, jobs):
        if only is None or lease.id in only:
            [(kind, text)] = outcome(engine, jobs.__name__, lease.id, lambda *_: None).items()
            {"result": lease.finish, "error": lease.fail, "fault": lease.retry}[kind](text)
        else:
            lease.fail("left by another test")
