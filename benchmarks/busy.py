"""How long a guess waits, and what becomes of memory, beside each heavy action in turn.

The rule: the 99th percentile stays under 50 ms, the worst under 250 ms, and memory returns.

python -m benchmarks.busy [action ...] [--database sqlite postgres]
"""

import argparse
import resource
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
import psutil

from benchmarks import harness
from benchmarks.busy_actions import ACTIONS
from benchmarks.busy_lab import BusyLab
from benchmarks.busy_player import steady_players
from tests.support.postgres import Postgres
from tests.support.prolific import StandIn
from tests.support.service import child, family

P99_MS, WORST_MS = 50, 250
# Enough guesses for a 99th percentile, and time for the checkpoint that follows a write.
SHORTEST_SECONDS, AFTERMATH_SECONDS = 2.5, 0.6
ROW = "{:<20} {:>7} {:>7} {:>6} {:>6} {:>6}  {:>16}  {:>16}  {}"
HEADER = ("action", "seconds", "guesses", "median", "p99", "worst", "web MB", "worker MB", "")


def megabytes(server):
    """Of all that serves requests, and of the worker, each with its children."""
    worker = child(server, "pixelguess worker")
    workers, sums = {worker, *worker.children(recursive=True)}, np.zeros(2, int)
    for process in family(server):
        with suppress(psutil.NoSuchProcess):
            sums[int(process in workers)] += harness.megabytes(process)
    return sums


@contextmanager
def sampled(measure, every=0.2):
    samples, stop = [measure()], threading.Event()

    def sample():
        while not stop.wait(every):
            samples.append(measure())

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        stop.set()
        sampler.join()


def measure(name, lab, players):
    act, server = ACTIONS[name](lab), lab.service.server
    lab.settle()
    with sampled(lambda: megabytes(server)) as memory:
        players.start()
        start = time.perf_counter()
        act()
        seconds = time.perf_counter() - start
        time.sleep(max(AFTERMATH_SECONDS, SHORTEST_SECONDS - seconds))
        waits, refused = players.stop()
    stages = np.array([memory[0], np.max(memory, axis=0), megabytes(server)])
    _, p99, worst = figures = 1000 * np.percentile(waits, [50, 99, 100])
    missed = ["too slow"] * int(p99 >= P99_MS or worst >= WORST_MS)
    missed += [f"{refused} refused"] * bool(refused)
    shown = [f"{ms:.0f}" for ms in figures] + [" ".join(map(str, side)) for side in stages.T]
    print(ROW.format(name, f"{seconds:.1f}", len(waits), *shown, ", ".join(missed)), flush=True)


def run(database, names):
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if database == "postgres" else None
        prolific = stack.enter_context(StandIn())
        service, lab = stack.enter_context(harness.pixelguess(url, prolific_url=prolific.url))
        live = harness.default_study(lab, "live", trials_per_block=150, blocks_per_participant=9)
        players = stack.enter_context(steady_players(service.port, live))
        print(f"\n{database}: waits in ms; memory before, at the peak and after")
        print(ROW.format(*HEADER), flush=True)
        busy = BusyLab(service, lab, prolific)
        for name in names:
            measure(name, busy, players)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("actions", nargs="*", help=", ".join(ACTIONS), metavar="action")
    databases = ["sqlite", "postgres"]
    parser.add_argument("--database", nargs="+", choices=databases, default=databases)
    options = parser.parse_args()
    if unknown := set(options.actions) - set(ACTIONS):
        parser.error(f"there is no action named {unknown.pop()}")
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    for database in options.database:
        run(database, options.actions or ACTIONS)


if __name__ == "__main__":
    main()
