"""The heavy actions, in the order in which they run.

Each function makes what its action needs, which is not timed, and gives back the action.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import uvloop
from sqlalchemy import select, update

import pixelguess as pg
from benchmarks.harness import default_study
from pixelguess.database.tables import Participant, Recruit, Study
from pixelguess.pictures import decoders
from tests.support import eventually
from tests.support.crowd import Crowd, Player
from tests.support.lab import API, bearer, photograph
from tests.support.prolific import TOKEN

ACTIONS = {}


def action(prepare):
    ACTIONS[prepare.__name__.replace("_", "-")] = prepare
    return prepare


def _downloading(lab, slug, *names):
    return lambda: lab.download(*(f"/studies/{slug}/{name}" for name in names))


def _viewing(lab, *paths):
    return lambda: [lab.page(path) for path in paths]


def _until_the_worker_is_done(lab, path, body, done):
    def act():
        made = lab.post(path, body)
        eventually(lambda: done(made) or time.sleep(0.2), 600)

    return act


@action
def nothing(_):
    return lambda: None


@action
def guesses_csv(lab):
    return _downloading(lab, lab.large, "guesses.csv")


@action
def trials_csv(lab):
    return _downloading(lab, lab.large, "trials.csv")


@action
def other_csvs(lab):
    names = "participants.csv", "results.csv", "recruiter-ids.csv", "recruiter-ids.xlsx"
    return _downloading(lab, lab.large, *names)


@action
def archive(lab):
    return _downloading(lab, lab.large, "archive.zip")


@action
def add_model(lab):
    """A model's probabilities for the trials of the million guesses, its ranking, its deletion."""
    client, slug = pg.Client(lab.url, lab.token), lab.large
    model = pg.batched(lambda tiles, _, y, x, bits: np.ones((len(tiles), 2**bits)), 256)

    def act():
        with client:
            client.add_model(slug, "even", model)
            client.ranking(slug, wait=600)
            client.delete_model(slug, "even")

    return act


@action
def backup(lab):
    file = lab.service.folder / f"{lab.large}.db"
    return lambda: (lab.service.run("backup", file), file.unlink())


@action
def live_page(lab):
    return _viewing(lab, *[f"/studies/{lab.large}"] * 5)


@action
def observers_page(lab):
    """Two pages of the observers of the million guesses, each with its learning curve."""
    slug = lab.large

    def act():
        for query in ("", "?offset=100"):
            lab.page(f"/studies/{slug}/observers{query}")
            lab.download(f"/studies/{slug}/learning.svg{query}")

    return act


@action
def bonus_batches(lab):
    path = f"/studies/{lab.large}/batches"
    return lambda: (lab.post(path, {}), lab.download(f"{path}/1.csv"))


@action
def withdrawals(lab):
    """Twenty, from a database with the participants of the million guesses."""
    slug = lab.large and lab.study(pictures=lab.pictures)
    guests = [lab.join(slug, external_id=f"leaver-{n}") for n in range(20)]

    def act():
        for guest in guests:
            lab.http.post(guest.withdrawal_link).raise_for_status()
            time.sleep(0.15)

    return act


@action
def debriefs(lab):
    """A class of 40 asks for its debriefs, five times each and eight at a time."""
    slug = lab.study(pictures=lab.pictures, trials_per_block=10, debrief="class")
    students = [lab.join(slug) for _ in range(40)]
    for student in students:
        student.finish()
    lab.results(slug)

    def ask(student):
        lab.http.get(f"{API}/play/debrief", headers=bearer(student.token)).raise_for_status()

    def act():
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(ask, students * 5))

    return act


@action
def answers(lab):
    """180 people answer three questions at once, in a study that compares people by one."""
    given = {"age": 20, "vision": "Normal", "story": "x" * 1000}
    questions = ["age", "vision", {"name": "story", "text": "Your day?", "kind": "text"}]
    contrast = {"by": "age", "a": "under 40", "b": "40+"}
    slug = lab.study(pictures=lab.pictures, questions=questions, contrasts=[contrast])
    crowd = Crowd(lab.service.port, slug)
    players = [Player(crowd, lab.join(slug).token) for _ in range(180)]

    async def answer(player):
        for each in given.items():
            await player.answer(*each)
        player.close()

    async def rush():
        await asyncio.gather(*map(answer, players))

    return lambda: uvloop.run(rush())


@action
def delete_study(lab):
    path = f"/studies/{lab.large}"
    del lab.large
    return lambda: lab.change("DELETE", path)


@action
def prolific(lab):
    """5,000 runs are excluded as unknown to a stand-in, counted again, and then approved."""
    slug = lab.study(pictures=lab.pictures, recruiter={"kind": "prolific"})
    lab.add_runs(slug, 50)
    lab.multiply(slug, 100)
    with lab.service.database() as connection:
        study_id = connection.scalar(select(Study.id).filter_by(slug=slug))
        connection.execute(update(Participant).filter_by(study_id=study_id).values(joined_at=0))
        ids = connection.scalars(select(Recruit.external_id).filter_by(study_id=study_id)).all()
    client = pg.Client(lab.url, lab.token)
    there = client.prolific(slug, TOKEN)
    draft = there.create_draft(1, minutes=5, places=len(ids))["id"]

    def act():
        with client:
            excluded = there.compare(exclude_majority=True)["excluded"]
            for id in ids:
                lab.prolific.submit(draft, id)
            restored = there.compare()["restored"]
            assert len(excluded) == len(restored) == len(there.approve()) == 5000

    return act


@action
def figures(lab):
    names = (f"figures/{name}" for name in ("deletion.png", "guesses.pdf", "bounds.svg"))
    return _downloading(lab, "live", *names, f"pictures/{lab.pictures[0]}/hard.png")


@action
def analysis(lab):
    def done(made):
        return lab.get(f"/analyses/{made['id']}")["status"] == "done"

    pictures = [lab.upload(photograph(seed, 1024)) for seed in range(2)]
    return _until_the_worker_is_done(lab, "/analyses", {"pictures": pictures}, done)


@action
def measures(lab):
    """Of a picture at 512², by every predictor."""
    path = f"/pictures/{lab.upload(photograph(2, 1024), size=512)}/measures"
    return _until_the_worker_is_done(lab, path, {}, lambda _: lab.get(path)["status"] == "done")


@action
def rehearsal(lab):
    """Forty simulated participants, who are then deleted."""
    path = f"/studies/{default_study(lab, lab.new_slug())}"

    def done(_):
        return lab.get(f"{path}/progress", simulated=True)["stages"]["finished"] == 40

    rehearse = _until_the_worker_is_done(lab, f"{path}/rehearsals", {"participants": 40}, done)
    return lambda: (rehearse(), lab.change("DELETE", f"{path}/simulated"))


@action
def edit_wide_study(lab):
    """Make a study of 2,000 cells, change its design, open it, change its title and clone it."""
    design, path = lab.wide_design | {"slug": (slug := lab.new_slug())}, f"/studies/{slug}"

    def act():
        lab.post("/studies", design)
        lab.change("PATCH", path, {"trials_per_block": 9})
        lab.post(f"{path}/open")
        lab.change("PATCH", path, {"title": "Another title"})
        lab.post(f"{path}/clone", {"slug": lab.new_slug()})

    return act


@action
def planner(lab):
    wanted = {"protocol": lab.wide_design | {"slug": "planned"}}
    return lambda: lab.post("/plans", wanted)


@action
def wide_pages(lab):
    """The Live page and the report of 2,000 cells."""
    return _viewing(lab, f"/studies/{lab.wide}", f"/studies/{lab.wide}/report")


@action
def wide_archive(lab):
    return _downloading(lab, lab.wide, "archive.zip")


@action
def wide_arrivals(lab):
    """180 people at once, in the study of 2,000 cells and 100 blocks."""

    async def arrive(players):
        await asyncio.gather(*(player.arrive() for player in players))
        for player in players:
            player.close()

    crowd = Crowd(lab.service.port, lab.wide)
    return lambda: uvloop.run(arrive([Player(crowd) for _ in range(180)]))


@action
def bulk_tags(lab):
    """On 500 pictures, which an open study and a draft of 2,000 cells both show."""
    lab.post("/studies", lab.wide_design | {"slug": f"{lab.wide}-draft"})
    tagging = {"pictures": lab.wide_design["pictures"], "name": "light", "value": "dim"}
    return lambda: lab.post("/tags", tagging)


@action
def contrast(lab):
    """From a guess until a planned contrast includes it, at 500 pictures and 200,000 trials."""
    pictures, planned = lab.wide_design["pictures"], {"by": "kind", "a": "odd", "b": "even"}
    for start, value in enumerate(("odd", "even")):
        lab.post("/tags", {"pictures": pictures[start::2], "name": "kind", "value": value})
    design = {"pictures": pictures, "conditions": [{"deleted": 0.1}], "contrasts": [planned]}
    slug = lab.study(**design, trials_per_block=20, blocks_per_participant=20)
    lab.add_runs(slug, 25)
    lab.multiply(slug, 20)
    guest, path = lab.join(slug), f"/studies/{slug}/contrast"
    return lambda: (guest.solve(), eventually(lambda: lab.get(path, **planned)["up_to_date"]))


@action
def versions(lab):
    """All five, of twenty pictures at 512²."""
    selection = {"pictures": lab.fractals(20, 512)}
    return lambda: lab.post("/versions", selection)


@action
def saves(lab):
    """Sixteen, of an open study of 100 pictures at 512², each followed by an arrival."""
    slug = default_study(lab, lab.new_slug(), pictures=lab.fractals(100, 512), onboarding=False)
    lab.join(slug)

    def act():
        for number in range(16):
            lab.change("PATCH", f"/studies/{slug}", {"title": f"Title {number}"})
            lab.join(slug)
        lab.results(slug)

    return act


@action
def upload_and_delete(lab):
    """One picture of 72 MB."""
    content = lab.tiffs(72)()

    def act():
        lab.change("DELETE", f"/pictures/{lab.upload(content, 'large.tif')}")
        lab.settle(but_for_results=True)

    return act


@action
def crop_previews(lab):
    path = f"/pictures/{lab.upload(lab.tiffs(24)(), 'large.tif')}/preview.png"
    return lambda: lab.download(*(f"{path}?crop={left},0,2000" for left in range(10)))


@action
def uploads_in_turn(lab):
    """100 TIFFs of 24 MB."""
    another = lab.tiffs(24)
    return lambda: [lab.upload(another(), "large.tif") for _ in range(100)]


@action
def uploads_at_once(lab):
    """Twenty of 72 MB."""
    another = lab.tiffs(72)
    contents = [another() for _ in range(20)]

    def act():
        with ThreadPoolExecutor(20) as pool:
            list(pool.map(lambda content: lab.upload(content, "large.tif"), contents))

    return act


@action
def rest(_):
    """Until the idle decoders have ended."""
    return lambda: time.sleep(decoders.IDLE_SECONDS)


@action
def launch(lab):
    """5,000 people arrive within a minute, and guess every 3 s."""
    crowd = Crowd(lab.service.port, default_study(lab, lab.new_slug()), think=3)

    async def act():
        playing = asyncio.gather(*(crowd.keep_playing(60 * n / 5000) for n in range(5000)))
        await asyncio.sleep(60)
        crowd.running = False
        await playing

    return lambda: uvloop.run(act())
