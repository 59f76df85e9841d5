"""Contrasts: their coverage, their plans, stopping on them, and how soon they follow a guess.

python -m benchmarks.contrasts FOLDER [--only coverage|answers|planning|stopping|speed]
    [--studies 1000]
"""

import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import typer

import pixelguess as pg
from benchmarks import harness
from benchmarks.crossed_studies import AskedStudy, Study, World
from benchmarks.harness import default_study, megabytes, report
from benchmarks.seeding import seed_runs
from pixelguess.planning import plan_routes
from pixelguess.results.stopping import contrast_is_precise
from tests.support import eventually
from tests.support.lab import checked, photograph

# Participants, scenes, blocks, trials in each, the share of the studies to run, and what else.
DESIGNS = [
    (40, 16, 8, 15, 1, {}),
    (200, 8, 4, 25, 0.6, {}),
    (8, 60, 30, 10, 0.4, {}),
    (40, 16, 2, 60, 0.3, {}),
    (40, 16, 8, 15, 0.3, {"paired": False}),
    (40, 16, 8, 15, 0.3, {"game": "betting"}),
    (40, 8, 8, 15, 0.3, {"panel": 5}),
]
# Participants, how many of them give the second answer, scenes, blocks, and trials in each.
BY_ANSWERS = [(40, 20, 16, 4, 25), (30, 15, 16, 1, 100), (12, 6, 8, 8, 15), (40, 6, 16, 8, 50)]
VARIED_SKILL = 0.7
PICTURES, TRIALS = 500, 200_000


def main(folder: Path, only: str = "", studies: int = 1000) -> None:
    paths = sorted(folder.iterdir())[:50]
    world = World([pg.prepare(path) for path in paths], np.random.default_rng(0))
    for part in (coverage, answers, planning, stopping):
        if only in ("", part.__name__):
            part(world, studies)
    if only in ("", "speed"):
        speed()


def accuracy(results, bounds) -> dict[str, float]:
    truth = bounds[1] - bounds[0]
    errors = np.array([each.difference.estimate - truth for each in results])
    margins = np.array([each.difference.margin for each in results])
    return {
        "studies": len(results),
        "truth": truth,
        "bias": errors.mean(),
        "margin": np.median(margins),
        "coverage": np.mean(abs(errors) <= margins),
        "of_a_group": np.mean([each.a.low <= bounds[0] <= each.a.high for each in results]),
    }


def coverage(world: World, studies: int) -> None:
    for people, scenes, blocks, trials, share, rest in DESIGNS:
        new = partial(Study, world, scenes, blocks, trials, **rest)
        deals = [new().deal(people) for _ in range(10)]
        results = [new().play(deals[n % 10]) for n in range(round(share * studies))]
        found = accuracy(results, world.bounds("game" in rest))
        report("coverage", people=people, scenes=scenes, blocks=blocks, **rest, **found)


def answers(usual: World, studies: int) -> None:
    """Also where people differ so much that their bounds are strongly skewed."""
    varied = World([grid.levels for grid in usual.grids], usual.rng, VARIED_SKILL)
    for world, (people, many, scenes, blocks, trials) in product((usual, varied), BY_ANSWERS):
        new = partial(AskedStudy, world, scenes, blocks, trials, many)
        deals = [new().deal(people) for _ in range(10)]
        results = [new().play(deals[n % 10]) for n in range(studies * 4 // 10)]
        facts = {"people": people, "many": many, "scenes": scenes, "blocks": blocks}
        report("by a question", skill=world.skill, **facts, **accuracy(results, world.bounds()))


def planning(world: World, studies: int) -> None:
    """The margin that a study of the planned size got, as a fraction of the one wanted."""
    for scenes, margin in ((32, 0.08), (16, 0.125)):
        ratios, places = {"from the pictures": [], "after 16 people": []}, []
        for _ in range(studies // 25):
            study, again = (Study(world, scenes, 8, 15) for _ in range(2))
            places.append(planned(study, margin))
            ratios["from the pictures"].append(study.play(study.deal(places[-1])).difference.margin)
            runs = again.deal(400)
            pilot = again.play(runs[:16])
            rest = runs[16 : planned(again, margin, [pilot])]
            ratios["after 16 people"].append(
                (again.play(rest) if rest else pilot).difference.margin
            )
        for name, margins in ratios.items():
            low, median, high = np.percentile(np.divide(margins, margin), [5, 50, 95])
            within = np.mean(abs(np.divide(margins, margin) - 1) <= 0.25)
            facts = {"scenes": scenes, "wanted": margin, "places": np.median(places)}
            report(name, **facts, median=median, low=low, high=high, within_a_quarter=within)


def planned(study: Study, margin: float, so_far=()) -> int:
    basis = plan_routes.basis(study.loaded, cells=[], runs=[])
    return plan_routes.plan(study.loaded, plan_routes.Wanted(margin=margin), basis, so_far).places


def stopping(world: World, studies: int, margin: float = 0.15) -> None:
    """The rule is tried after every participant, up to 100 of them."""
    new, results = partial(Study, world, 16, 4, 30), []
    deals = [new().deal(100) for _ in range(10)]
    for number in range(studies * 3 // 10):
        study, runs = new(), deals[number % 10]
        result = study.play(runs[:7])
        while study.people < len(runs) and not contrast_is_precise(result, margin):
            result = study.play([runs[study.people]])
        results.append(result)
    people = np.median([each.participants for each in results])
    report("stopping", wanted=margin, people=people, **accuracy(results, world.bounds()))


def speed() -> None:
    """The longest of ten waits, from a guess until a contrast counts it."""
    with harness.pixelguess(None) as (service, lab):
        lab.pictures = [_tagged_picture(lab, number) for number in range(PICTURES)]
        contrasts = {"planned": {"by": "kind", "a": "0", "b": "1"}}
        design = {"blocks_per_participant": 8, "trials_per_block": 15, "onboarding": False}
        design |= {"contrasts": [*contrasts.values()], "catch_trials": 0}
        slug = default_study(lab, "large", **design)
        contrasts["explored"] = {"by": "light", "a": "0", "b": "1"}
        _fill(service, lab, slug)
        guest = lab.join(slug)
        for name, contrast in contrasts.items():
            ask = partial(lab.get, f"/studies/{slug}/contrast", **contrast)
            waits = [_wait(guest.solve, ask) for _ in range(10)]
            facts = {"trials": lab.results(slug)["headline"]["trials"], "pictures": PICTURES}
            report(name, **facts, seconds=max(waits), to_ask=_wait(lambda: None, ask))
        _saves(service, lab, slug)


def _tagged_picture(lab, number: int) -> int:
    picture = lab.upload(photograph(number, 128))
    tags = {"kind": number % 2, "light": number % 3}
    return checked(lab.request("PUT", f"/pictures/{picture}/tags", json=tags))["id"]


def _fill(service, lab, slug: str) -> None:
    def results():
        time.sleep(2)
        found = lab.get(f"/studies/{slug}/results")
        return found["up_to_date"] and found

    guesses = trials = 0
    while trials < TRIALS:
        each = guesses / trials if trials else 1
        guesses += seed_runs(service, slug, max(round(each * (TRIALS - trials)), 1000))
        lab.request("PATCH", f"/studies/{slug}", json={"title": f"{guesses} guesses"})
        trials = eventually(results, 900)["headline"]["trials"]


def _wait(change, ask) -> float:
    change()
    start = time.perf_counter()
    eventually(lambda: ask()["up_to_date"])
    return time.perf_counter() - start


def _saves(service, lab, slug: str) -> None:
    worker = harness.processes(service)[1]
    before, ask = megabytes(worker), partial(lab.get, f"/studies/{slug}/results")
    save = partial(lab.request, "PATCH", f"/studies/{slug}")
    waits = [_wait(partial(save, json={"title": f"Save {n}"}), ask) for n in range(16)]
    report("16 saves", seconds=max(waits), worker_mb_before=before, after=megabytes(worker))


if __name__ == "__main__":
    typer.run(main)
