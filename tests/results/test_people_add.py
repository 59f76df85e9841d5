"""What people add, from their guesses to the results, the pages and the archive.

The pictures are white noise, of which no model knows anything, so the answers can be worked out.
"""

import io
import re
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageColor

from pixelguess.exports.differences import RETRAINED, differences
from pixelguess.exports.recompute import recompute
from pixelguess.figures.hard_places import BITS_ADDED
from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally, extend
from pixelguess.results import coding, fresh
from pixelguess.results.added import added
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.study_trials import StudyTrials
from pixelguess.science.bounds.joint import NOT_TRIED, Guesses, fit, tempered
from pixelguess.science.entropy import entropy
from pixelguess.studies.contrast import Contrast
from tests.reports.reading import fetch, page_of, rows_of
from tests.reports.test_answer import sentence_on
from tests.results.test_contrast_statistics import VERSIONS, design
from tests.support.lab import checked, png

ADDED = VERSIONS | {"measure": "people_add"}
# Half of the first guesses are known to be right, and all else is chance.
HALF_KNOWN = 4 - entropy(np.array([17, *[1] * 15]))
on_sqlite = pytest.mark.parametrize("lab", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True, scope="module")
def few_fresh_trials():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fresh, "MOST_IN_A_CELL", 300)
        yield


def run_of(study, id, trials=None):
    """Someone who knows every other answer in the inverted picture, and none in the original."""
    rng, guesses = np.random.default_rng(id), []
    run = Run(study, id, b"%d" % id, [(id % 2, b"%d" % id)])
    for trial in map(run.trial, range(1, (trials or run.length) + 1)):
        order = rng.permutation(16).tolist()
        order = [trial.truth] if id % 2 and trial.number % 2 else order
        if trial.move.gives_probabilities:
            stakes = " ".join("2176" if level == order[0] else "128" for level in range(16))
            guesses.append((trial.number, order[0], stakes, True, None, None, None))
            continue
        for level in order[: order.index(trial.truth) + 1]:
            guesses.append((trial.number, level, None, level == trial.truth, None, None, None))
    return PlayedRun(run, "person", extend(RunTally(id), run, guesses))


def played(study, runs):
    trials = StudyTrials(study, {run.run.participant: run for run in runs})
    trials.play_predictors()
    return trials


def noise(game="classic"):
    conditions = [{"deleted": 0.1, "game": game}]
    return design(1, conditions=conditions, trials_per_block=60, contrasts=[ADDED])


@pytest.mark.parametrize("game", ["classic", "betting"])
def test_those_who_know_half_the_answers_add_what_that_is_worth(game):
    study = noise(game)
    summary = played(study, [run_of(study, id) for id in range(1, 20, 2)]).summary("person")
    unplayed, cell = summary.cells
    assert unplayed.people_add is unplayed.upper_joint is None
    assert cell.people_add.estimate == pytest.approx(HALF_KNOWN, abs=0.1)
    assert cell.people_add.low < HALF_KNOWN < cell.people_add.high
    assert cell.model_alone.estimate == pytest.approx(4, abs=0.05)
    assert cell.upper_joint.estimate == pytest.approx(4 - HALF_KNOWN, abs=0.1)
    assert summary.conditions[0].upper_joint == summary.headline.upper_joint == cell.upper_joint


def test_a_few_pictures_that_differ_do_not_blur_their_joint_bound():
    """The model is told one picture and is blind to the other, and each person meets only one."""
    study = noise()
    trials = played(study, [run_of(study, id) for id in range(1, 11)])
    table = trials.table().counted()
    told = 1e-9 + np.eye(16)[table["truth"]] * (table["cell"] == 1)[:, None]
    found = added(trials, table, told).bounds
    assert found.upper_joint.estimate == pytest.approx(2, abs=0.1)
    assert found.upper_joint.margin < 0.1


def test_any_model_can_be_the_one_that_people_add_to():
    """A model that is told the answers leaves them nothing to add."""
    study = noise()
    trials = played(study, [run_of(study, id) for id in range(1, 11)])
    table = trials.table().counted()
    blind, told = (added(trials, table, 1e-9 + np.eye(16)[table["truth"]] * n) for n in (0, 1))
    assert blind.bounds.model_alone.estimate == pytest.approx(4, abs=0.03)
    assert blind.contrast(study, Contrast(**VERSIONS)).difference.low > 0.5
    assert told.bounds.people_add.estimate == pytest.approx(0, abs=0.001)
    assert told.bounds.upper_joint.estimate == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("wrong", [0, 2, 20, 200, 600])
def test_fresh_trials_give_the_cost_at_the_fitted_powers_even_of_a_model_with_zeros(wrong):
    each, truth = np.arange(1000), np.arange(1000) % 16
    sure = np.eye(16)[np.where(each < wrong, 15 - truth, truth)]
    for code in fit(Guesses(sure, np.full(sure.shape, NOT_TRIED), truth, each)):
        exact = -np.log2(tempered(sure, code.power)[each, truth]).mean()
        assert fresh.Fresh.of(sure, truth).at([code.power])[0] == pytest.approx(exact, abs=0.002)


def test_results_that_grew_are_those_worked_out_afresh(monkeypatch):
    """Once the code is fitted, a guess leaves the other cells as they were."""
    monkeypatch.setattr(coding, "FITTED_TRIALS", 100)
    study, summaries = noise(), []
    growing = played(study, [])
    for id, trials in [(1, 7), (2, 60), (1, 60), (3, 60), (5, 20), (5, 21)]:
        growing.runs[id] = run_of(study, id, trials)
        growing.play_predictors()
        summaries.append(growing.summary("person"))
    assert summaries[-1] == played(study, growing.runs.values()).summary("person")
    assert summaries[-1].cells[0] == summaries[2].cells[0] != summaries[1].cells[0]


def test_a_retrained_model_accounts_for_what_rests_on_it_and_for_nothing_else():
    study = noise()
    now = played(study, [run_of(study, 1), run_of(study, 2)]).summary("person")
    then = now.model_dump()
    then["cells"][0]["people_add"]["estimate"] += 1
    then["cells"][0]["upper"]["estimate"] += 1

    def reasons():
        return {d.figure: d.why for d in differences(then, now.model_dump(), methods=4)}

    assert reasons() == {"people_add": None, "upper": None}
    then["codes"][0]["model_version"] -= 1
    assert reasons() == {"people_add": RETRAINED, "upper": None}


@pytest.fixture(scope="module")
def known(lab):
    """A player knows the left three quarters of the picture that is tagged so."""
    greys = np.random.default_rng(5).integers(256, size=(2, 32, 32))
    ids = [lab.upload(png(each), size=32) for each in greys]
    for id, kind in zip(ids, ("strange", "known"), strict=True):
        checked(lab.request("PUT", f"/pictures/{id}/tags", json={"kind": kind}))
    asked = {"by": "kind", "a": "strange", "b": "known", "measure": "people_add"}
    slug = lab.study(
        pictures=ids,
        conditions=[{"deleted": 0.1}],
        contrasts=[asked],
        trials_per_block=30,
        blocks_per_participant=2,
        exclude_cheats=False,
    )
    before, levels = page_of(lab, slug), {id: lab.levels(id) for id in ids}
    guest, left = lab.join(slug), set()
    for _ in ids:
        guest.reload()
        id = max(ids, key=lambda id: (levels[id] == guest.tile).sum())
        for number in range(30):
            y, x = guest.trial["y"], guest.trial["x"]
            knows, truth = id == ids[1] and x < 24, int(levels[id][y, x])
            left |= {(y, x)} if knows else set()
            guest.solve([(truth + away) % 16 for away in range(0 if knows else -1 - number % 5, 1)])
    return SimpleNamespace(**locals(), results=lab.results(slug))


@on_sqlite
def test_a_contrast_of_what_people_add_is_planned_explored_and_said(lab, known):
    [planned] = known.results["contrasts"]
    assert [planned["a"], planned["b"]] == [cell["people_add"] for cell in known.results["cells"]]
    path = f"/studies/{known.slug}/contrast"
    assert planned.items() <= lab.get(path, **known.asked).items()
    assert not lab.get(path, **known.asked | {"measure": "upper"})["planned"]
    kinds = "for pictures with kind “known” than for pictures with kind “strange”"
    assert sentence_on(known.before) == f"Did people add more {kinds}? No trial counts yet."
    said = f"added {planned['difference']['estimate']:.2f} bits? more to the model {kinds}"
    assert re.search(said, sentence_on(page_of(lab, known.slug)))
    methods = lab.get(f"/studies/{known.slug}/report")["methods"]
    assert "“strange”, in what participants added to the learned predictor" in methods
    assert "by a logistic regression" in methods


@on_sqlite
@pytest.mark.parametrize("page", ["", "/report"])
def test_the_pages_give_people_alone_the_model_alone_and_both(lab, known, page):
    html, whole = page_of(lab, known.slug + page), known.results["headline"]
    gain = f"{whole['people_add']['estimate']:.2f}"
    assert re.match(f"People added {gain} bits? to the model, 95 %", sentence_on(html, "added"))
    bounds = [
        f"{whole[name]['estimate']:.2f}" for name in ("leading", "model_alone", "upper_joint")
    ]
    row = [cell.split()[0] for cell in rows_of(html, "added-groups")[0][1:]]
    assert row == [*bounds, f"+{gain}", "yes"]
    assert 'id="added"' not in known.before


@on_sqlite
def test_the_map_marks_the_targets_that_people_knew(lab, known):
    def marked(**query):
        reply = fetch(lab, known.slug, f"pictures/{known.ids[1]}/added.png", **query)
        middles = np.array(Image.open(io.BytesIO(reply.content)))[12:768:24, 12:768:24]
        most = (middles == ImageColor.getrgb(BITS_ADDED.marks[-1][2])).all(axis=-1)
        return set(map(tuple, np.argwhere(most).tolist()))

    assert {(y, x) for y, x in marked() if x < 24} == known.left
    assert marked(simulated=True) == set()


@on_sqlite
def test_the_table_and_the_archive_hold_it(lab, known, tmp_path):
    for row, cell in zip(lab.table(known.slug, "results"), known.results["cells"], strict=True):
        for name in ("people_add", "model_alone", "upper_joint"):
            given = [float(row[name + end]) for end in ("", "_low", "_high")]
            assert given == pytest.approx(list(cell[name].values()))
    (path := tmp_path / "archive.zip").write_bytes(fetch(lab, known.slug, "archive.zip").content)
    assert b"upper_joint" in zipfile.ZipFile(path).read("results.json")
    fresh._played.cache_clear()
    again = recompute(path)
    assert again.differences == {"person": [], "simulated": []}
    assert vars(again.summaries["person"].headline.people_add) == pytest.approx(
        known.results["headline"]["people_add"]
    )
