import base64
import csv
import io
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelguess.exports.recompute import recompute
from pixelguess.games import BOARDS, MOVES
from pixelguess.play.run import Run
from pixelguess.play.tallies import RunTally, extend
from pixelguess.results.played_run import PlayedRun
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.verdicts import judge
from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.levels import quantise, stretched
from pixelguess.studies.edition import assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture
from tests.support.results import played_run

CHAIN_RATE = 0.468996  # the binary entropy of 0.1
EVEN = [256] * 16


def cell_of(lab, slug, **params):
    [cell] = lab.results(slug, **params)["cells"]
    return cell


def left_of_target(guest):
    return int(guest.tile[guest.trial["y"], guest.trial["x"] - 1])


def test_uncovering_shows_exactly_the_pixels_before_the_target(lab):
    picture = lab.upload()
    guest = lab.join(lab.study(pictures=[picture], conditions=[{"game": "uncovering"}]))
    levels, places = lab.levels(picture).ravel(), []
    while guest.state["state"] == "playing":
        places.append(place := 128 * guest.trial["y"] + guest.trial["x"])
        assert (guest.tile.ravel()[:place] == levels[:place]).all()
        assert set(guest.tile.ravel()[place:]) == {8}
        guest.solve()
    assert places == sorted(places)


@pytest.mark.parametrize("game", [{"game": "uncovering"}, {"game": "betting", "uncover": True}])
def test_ideal_players_recover_the_rate_of_a_markov_chain(game):
    """Over 16,000 trials the standard error is 0.008 bit."""
    flips = np.random.default_rng(0).random(256 * 256) < 0.1
    levels = (flips.cumsum() % 2).astype(np.uint8).reshape(256, 256)

    def ideal(tile, x, y, move):
        left = int(tile.levels[y, x - 1])
        if move.name == "guess":
            return [(left, None), (1 - left, None)]
        return [(left, "410 3686" if left else "3686 410")]

    cell = played_out(StudyPicture(levels, None, 1, 1, "chain"), game, 4000, 4, ideal)
    bound = cell.cross_entropy or cell.upper_assisted
    assert cell.quantity == "entropy rate"
    assert bound.estimate == pytest.approx(CHAIN_RATE, abs=0.02)
    assert bound.low < CHAIN_RATE < bound.high


def test_the_model_plays_the_rest_of_an_uncovering_block_that_has_been_begun(lab):
    """A part would be the top of the picture, and whole blocks alone would be the easy ones."""
    slug = lab.study(conditions=[{"game": "uncovering"}], catch_trials=1)
    guest = lab.join(slug)
    for more, expected in [(1, (0, 0)), (3, (5, 2)), (2, (5, 0))]:
        for _ in range(more):
            guest.solve()
        cell = cell_of(lab, slug)
        rows = csv.DictReader(io.StringIO(lab.request("GET", f"/studies/{slug}/trials.csv").text))
        counted = [row for row in rows if row["counted"] == "TRUE"]
        assert (cell["trials"], cell["machine_finished_trials"]) == expected
        assert len(counted) == cell["trials"]
        assert all(
            r["guess_count"] == r["guesses_learned"] for r in counted if r["solved"] == "FALSE"
        )


def played_out(picture, condition, trials, players, answers):
    """A cell's results, through the server's own runs, tallies and summary, with no database."""
    design = {"conditions": [condition], "trials_per_block": trials, "catch_trials": 0}
    study = assemble(1, Protocol(slug="s", title="t", pictures=[1], **design), [picture])
    entries = {}
    for id in range(1, players + 1):
        run, rows = Run(study, id, b"", [(0, bytes([id]))]), []
        [block] = run.blocks
        mask = block.mask
        for trial in map(run.trial, range(1, trials + 1)):
            tile = block.cell.board.tile(mask, trial.index)
            for level, stakes in answers(tile, trial.x, trial.y, trial.move):
                ends = trial.move.ends_trial(level == trial.truth)
                rows.append((trial.number, level, stakes, ends, None, None, None))
                if ends:
                    break
        entries[id] = PlayedRun(run, "simulated", extend(RunTally(id), run, rows), None)
    return StudyTrials(study, entries).summary("simulated").cells[0]


@pytest.mark.parametrize("basis", ["haar", "dct"])
def test_coefficients_of_white_noise_are_at_chance_and_those_of_a_scene_are_not(basis):
    rng = np.random.default_rng(0)

    def simulated(tile, x, y, _):
        return [(level, None) for level in BOARDS[tile.board].simulated_order(tile, x, y, rng, 1)]

    def upper(greys):
        picture = StudyPicture(quantise(greys, 4), greys, 4, 1, "p")
        return played_out(picture, {"basis": basis}, 100, 12, simulated).upper

    noise = upper(stretched(rng.normal(size=(256, 256))))
    assert 3.95 < noise.low <= 4 == noise.high
    assert upper(fractal(256, dimension=2.2).greys).high < 3.8


def test_a_coefficients_candidates_change_only_its_patch_and_one_restores_it(lab):
    guest = lab.join(lab.study(conditions=[{"basis": "dct", "band": "1,0"}]))
    x, y, before = guest.trial["x"], guest.trial["y"], guest.tile.copy()
    sent = guest.state["tile"]["candidates"]
    candidates = np.frombuffer(base64.b64decode(sent["greys"]), np.uint8).reshape(16, 8, 8)
    top_minus_bottom = candidates[:, :4].sum(axis=(1, 2), dtype=int) - candidates[:, 4:].sum(
        axis=(1, 2), dtype=int
    )
    assert (np.diff(top_minus_bottom) > 0).all()
    before[y : y + 8, x : x + 8] = candidates[guest.solve(range(16)) - 1]
    assert (guest.tile == before).all()


@pytest.mark.parametrize(("on_truth", "bound"), [(256, 4), (2048, 1)])
def test_even_bets_cost_four_bits_and_half_on_the_truth_one(lab, on_truth, bound):
    picture = lab.upload()
    design = {"conditions": [{"game": "betting"}], "bonus_per_point": 0.1}
    slug, levels = lab.study(pictures=[picture], **design), lab.levels(picture)
    guest = lab.join(slug, external_id="punter")
    while guest.state["state"] == "playing":
        truth = int(levels[guest.trial["y"], guest.trial["x"]])
        stakes = np.full(16, (4096 - on_truth) // 15)
        stakes[truth] = on_truth
        stakes[truth - 1] += 4096 - stakes.sum()
        guest.guess(truth, stakes=stakes.tolist())
        assert (guest.verdict["truth"], guest.verdict["points"]) == (truth, 4 - bound)
    assert cell_of(lab, slug)["cross_entropy"]["estimate"] == bound
    assert guest.state["debrief"]["points"] == 5 * (4 - bound)
    owed = lab.get(f"/studies/{slug}/bonuses")["owed"]["finished"]["total"]
    assert owed == {4: "0.00", 1: "1.50"}[bound]


def test_a_bet_is_made_once_and_a_changed_one_learns_nothing(lab):
    guest = lab.join(lab.study(conditions=[{"game": "betting"}]))
    for stakes in (None, EVEN[1:], [0, 512, *EVEN[2:]], [255, 257, *EVEN[2:]], [257] * 16):
        assert guest.send(1, 1, 0, stakes=stakes).status_code == 422
    first = guest.send(1, 1, 0, stakes=EVEN).json()
    assert first["next"]["trial"]["number"] == 2
    assert guest.send(1, 1, 0, stakes=EVEN).json() == first
    for trial, attempt, stakes in [(1, 1, [257, 255, *EVEN[2:]]), (1, 2, EVEN), (3, 1, EVEN)]:
        reply = guest.send(trial, attempt, 0, stakes=stakes)
        assert (reply.status_code, list(reply.json())) == (409, ["detail"])
    assert lab.join(lab.study()).send(1, 1, 0, stakes=EVEN).status_code == 422


@given(*[st.lists(st.integers(1, 1000), min_size=4, max_size=4)] * 2)
def test_no_bet_is_expected_to_score_more_than_an_honest_one(belief, other):
    def expected(weights):
        stakes = [4096 * weight / sum(weights) for weight in weights]
        return sum(p * MOVES["bet"].points(1, stakes, truth) for truth, p in enumerate(belief))

    assert expected(belief) >= expected(other) - 1e-9


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ({"band": "h1"}, "needs the haar or the dct"),
        ({"basis": "haar", "band": "0,1"}, "named like h1"),
        ({"basis": "dct", "window": 2}, "pixel basis only"),
        ({"uncover": True}, "for betting"),
        ({"basis": "dct"}, "multiple of 8"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused(lab, condition, cause):
    body = {
        "slug": "no",
        "title": "T",
        "pictures": [lab.upload(size=100)],
        "conditions": [condition],
    }
    assert cause in lab.request("POST", "/studies", json=body).json()["detail"]


def test_mixed_games_share_rehearsal_rules_exports_and_the_archive(lab, tmp_path):
    games = [
        {},
        {"game": "uncovering"},
        {"game": "betting"},
        {"basis": "haar"},
        {"basis": "dct", "game": "betting"},
    ]
    slug = lab.study(
        pictures=[lab.upload(size=64) for _ in games],
        conditions=[{"name": str(n), **game} for n, game in enumerate(games)],
        blocks_per_participant=5,
        catch_trials=5,
        exclude_cheats=True,
    )
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 5})
    careless = lab.join(slug)
    while careless.state["state"] == "playing":
        move = MOVES[careless.reload()["tile"]["move"]]
        order = [(left_of_target(careless) + step) % 16 for step in range(-8, 8)]
        next(a for a in move.simulated(order) if move.ends_trial(careless.guess(**a)))
    results = lab.results(slug, simulated=True)
    assert [condition["trials"] for condition in results["conditions"]] == [25] * 5
    assert [bool(c["cross_entropy"]) for c in results["conditions"]] == [
        False,
        False,
        True,
        False,
        True,
    ]
    assert lab.get(f"/studies/{slug}/participants")["items"][0]["excluded"]
    trials = list(
        csv.DictReader(io.StringIO(lab.request("GET", f"/studies/{slug}/trials.csv").text))
    )
    cell = results["cells"][2]
    wanted = {
        "picture": str(cell["picture"]),
        "condition": "2",
        "simulated": "TRUE",
        "catch": "FALSE",
    }
    costs = [float(trial["bet_cost"]) for trial in trials if wanted.items() <= trial.items()]
    assert math.isclose(min(sum(costs) / 5, 4), cell["cross_entropy"]["estimate"], abs_tol=1e-5)
    (path := tmp_path / "a.zip").write_bytes(
        lab.request("GET", f"/studies/{slug}/archive.zip").content
    )
    found = recompute(path)
    assert not any(found.differences.values())
    assert found.summaries["simulated"].model_dump()["cells"] == results["cells"]


@pytest.mark.parametrize(("counts", "excluded"), [([1] * 100, True), ([1, 1, 1, 2] * 25, False)])
def test_only_someone_flawless_on_coefficients_is_taken_for_a_cheat(counts, excluded):
    scene = fractal()
    design = Protocol(
        slug="s", title="t", pictures=[1], conditions=[{"basis": "dct"}], catch_trials=0
    )
    study = assemble(1, design, [StudyPicture(scene.levels, scene.greys, 4, 1, "p")])
    trials = StudyTrials(study, {1: played_run(study, 1, [0], counts)})
    trials.play_predictors()
    judge(trials)
    assert trials.runs[1].excluded is excluded
