"""pixelguess against oTree, one after the other on one throwaway Postgres.

python -m benchmarks.versus_otree [guesses] [arrivals] [export] [--players 50 200] [--seconds 10]
"""

import argparse
import asyncio
import time

import psutil
import psycopg
import uvloop

from benchmarks import harness
from benchmarks.harness import default_study, report
from benchmarks.otree.peer import otree
from benchmarks.seeding import seed_runs
from tests.support import eventually
from tests.support.crowd import Crowd, Player
from tests.support.postgres import Postgres


def guesses(postgres, options):
    for players in options.players:
        with otree(postgres) as peer:
            theirs = uvloop.run(peer.guesses(players, options.seconds))
        report("guesses oTree", players=players, **theirs)
        # No oTree player ends a run in this time. With short runs, ours also keep arriving anew.
        for name, blocks in {"guesses": 9, "guesses in short runs": 1}.items():
            ours = our_guesses(postgres, players, options.seconds, blocks_per_participant=blocks)
            report(name, players=players, **ours, ratio=ours["per_second"] / theirs["per_second"])


def our_guesses(postgres, players, seconds, **design):
    url = postgres.new_database()
    with harness.pixelguess(url) as (service, lab):
        crowd = Crowd(service.port, default_study(lab, "load", **design))
        web, worker = harness.processes(service)
        parts = {"web": web, "worker": worker, "postgres": psutil.Process(postgres.pid)}
        before = {name: harness.cpu_seconds(part) for name, part in parts.items()}
        playing = [crowd.keep_playing() for _ in range(players)]
        figures = uvloop.run(harness.throughput(crowd, playing, seconds))
        for name, part in parts.items():
            spent = harness.cpu_seconds(part) - before[name]
            figures[f"{name}_us"] = 1e6 * spent / len(crowd.acknowledged)
    with psycopg.connect(url) as connection:
        [stored] = connection.execute("SELECT count(*) FROM guess").fetchone()
    assert (stored, crowd.failures) == (len(crowd.acknowledged), {})
    return figures


def arrivals(postgres, _, count=300):
    async def all_arrive(crowd):
        players = [Player(crowd) for _ in range(count + 1)]
        await players[0].arrive()
        start = time.perf_counter()
        states = await asyncio.gather(*(player.arrive() for player in players[1:]))
        seconds = time.perf_counter() - start
        assert all("tile" in state for state in states)
        assert not crowd.failures
        return seconds

    with otree(postgres) as peer:
        theirs = uvloop.run(peer.arrivals(count))
    with harness.pixelguess(postgres.new_database()) as (service, lab):
        # As on oTree, the first tile follows consent directly.
        slug = default_study(lab, "rush", onboarding=False, max_participants=count + 1)
        ours = uvloop.run(all_arrive(Crowd(service.port, slug)))
    report("arrivals", count=count, otree_seconds=theirs, seconds=ours, ratio=theirs / ours)


def export(postgres, _, rows=200_000):
    with otree(postgres) as peer:
        their_rows, theirs = uvloop.run(peer.export(rows // 160))
    with harness.pixelguess(postgres.new_database()) as (service, lab):
        slug = default_study(lab, "full")
        seed_runs(service, slug, rows)
        lab.results(slug)
        for picture in lab.pictures:  # or the worker would be measuring them meanwhile
            path = f"/pictures/{picture}/measures"
            eventually(lambda path=path: lab.post(path)["status"] == "done")
        start = time.perf_counter()
        our_rows = lab.request("GET", f"/studies/{slug}/guesses.csv").content.count(b"\n") - 1
        ours = time.perf_counter() - start
    ratio = (our_rows / ours) / (their_rows / theirs)
    report("export", rows=our_rows, otree_seconds=theirs, seconds=ours, ratio=ratio)


def main():
    comparisons = {compare.__name__: compare for compare in (guesses, arrivals, export)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="*", default=list(comparisons))
    parser.add_argument("--players", type=int, nargs="+", default=[50, 200])
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    with Postgres() as postgres:
        for name in options.what:
            comparisons[name](postgres, options)


if __name__ == "__main__":
    main()
