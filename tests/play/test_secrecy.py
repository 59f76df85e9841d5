"""No byte sent to a participant depends on the true level of a present or later target."""

import random

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pixelguess.errors import Invalid
from pixelguess.play import assignment, states
from pixelguess.play.balancing import Balance
from pixelguess.play.run import Run
from pixelguess.science.stimuli.levels import quantise
from pixelguess.studies.edition import assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture
from tests.support.lab import png

viewings = {
    "deleted": st.sampled_from([0.01, 0.02, 0.3, 1.0]),
    "fill": st.sampled_from(["noise", "black"]),
}
on_pixels = viewings | {"window": st.sampled_from([None, 1, 17]), "annulus": st.booleans()}
on_bands = viewings | {"game": st.sampled_from(["classic", "betting"])}
in_holes = viewings | {"hole": st.integers(1, 7), "window": st.sampled_from([None, 8, 17])}
in_region = {"targets": st.just("region"), "deleted": st.sampled_from([0.02, 0.3, 1.0])}
GAMES = {
    "hole": in_holes | {"game": st.sampled_from(["classic", "betting"])},
    "region": on_pixels | in_region | {"game": st.sampled_from(["classic", "uncovering"])},
    "hole in a region": in_holes | in_region | {"hole": st.integers(1, 3)},
    "classic": on_pixels,
    "betting": on_pixels | {"game": st.just("betting"), "uncover": st.booleans()},
    "uncovering": on_pixels | {"game": st.just("uncovering")},
    "haar": on_bands | {"basis": st.just("haar"), "band": st.sampled_from(["h1", "d2", "mean"])},
    "dct": on_bands | {"basis": st.just("dct"), "band": st.sampled_from(["0,1", "7,3"])},
}
SIZE = 64


@st.composite
def protocols(draw, game):
    """Several conditions of one game, perhaps beside a classic one, over several blocks."""
    drawn = draw(st.lists(st.fixed_dictionaries(GAMES[game]), min_size=1, max_size=2))
    drawn += draw(st.lists(st.fixed_dictionaries(GAMES["classic"]), max_size=1))
    pictures, may_nest = draw(st.integers(1, 3)), game in ("classic", "betting")
    return Protocol(
        slug="s",
        title="t",
        pictures=list(range(1, pictures + 1)),
        conditions=[{"name": str(place), **condition} for place, condition in enumerate(drawn)],
        trials_per_block=draw(st.integers(1, 6)),
        blocks_per_participant=draw(st.integers(1, 4 if may_nest else pictures)),
        nested=may_nest and draw(st.booleans()),
        catch_trials=draw(st.integers(0, 3)),
    )


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=60)
@given(data=st.data(), bits=st.integers(1, 6), seed=st.integers(0, 2**32))
def test_no_state_depends_on_a_present_or_later_target(game, data, bits, seed):
    protocol, rng = data.draw(protocols(game)), np.random.default_rng(seed)
    random.seed(seed)
    greys = {
        id: rng.integers(2**16, size=(SIZE, SIZE), dtype=np.uint16) for id in protocol.pictures
    }
    region = np.hypot(*np.ogrid[-20 : SIZE - 20, -30 : SIZE - 30]) < rng.uniform(20, 40)
    pictures = [
        StudyPicture(quantise(g, bits), g, bits, id, "p", region=region) for id, g in greys.items()
    ]
    study = assemble(1, protocol, pictures)
    try:
        study.check()
    except Invalid:
        assume(False)
    cells = [cell for cell, _ in assignment.plan_run(Balance(study), {})]
    plan = [(cell, bytes([study.cells[cell].picture.id]) + seed.to_bytes(5)) for cell in cells]
    run = Run(study, 1, b"run", plan)
    met = {(block.cell.picture, target) for block in run.blocks for target in block.targets}
    assert len(met) == protocol.scored_trials
    numbers = range(1, run.length + 1)
    sent = [states.with_tile(run, run.trial(number), []) for number in numbers]
    # Going backwards, each target's level is changed for good, and nothing before it may differ.
    for number in reversed(numbers):
        (block, index), truth = run.locate(number), run.trial(number).truth
        if index is not None:
            block.cell.board.levels.flat[block.targets[index]] ^= rng.integers(
                1, 2**bits, dtype="u1"
            )
            run = Run(study, 1, b"run", plan)  # the old one remembers its latest trial
            assert run.trial(number).truth != truth
            if hole := block.cell.condition.hole:  # nor may it depend on the rest of the hole
                y, x = divmod(block.targets[index], SIZE)
                within = abs(np.mgrid[-y : SIZE - y, -x : SIZE - x]).max(axis=0) <= hole
                block.cell.board.levels[within] = rng.integers(2**bits, size=within.sum())
        assert states.with_tile(run, run.trial(number), []) == sent[number - 1]


@pytest.mark.parametrize(
    "game", [{"game": "uncovering"}, {"basis": "haar"}, {"panel": 2}, {"hole": 1}]
)
def test_a_picture_that_a_game_gives_away_is_met_only_once(lab, game):
    design = {"conditions": [{"name": "a"}, {"name": "b", **game}], "trials_per_block": 5}
    body = {"slug": "twice", "title": "T", "pictures": [lab.upload()], "blocks_per_participant": 2}
    assert "only once" in lab.request("POST", "/studies", json=body | design).json()["detail"]


def test_over_http_no_target_is_shown_before_it_is_solved(lab):
    levels = np.random.default_rng(0).choice([1, 2, 3, 15], (32, 32))
    levels[0, 0] = 0
    picture = lab.upload(png(levels * 17), size=32)
    conditions = [
        {"name": "few", "deleted": 0.04, "fill": "black"},
        {"name": "many", "deleted": 0.5, "fill": "black"},
        {"name": "window", "deleted": 0.1, "fill": "black", "window": 3},
        {"name": "annulus", "deleted": 0.1, "fill": "black", "annulus": True},
    ]
    design = {"conditions": conditions, "blocks_per_participant": 4, "trials_per_block": 20}
    guest = lab.join(lab.study(pictures=[picture], **design))
    shown, played = np.zeros((32, 32), bool), 0
    while guest.state["state"] == "playing":
        kept = guest.tile.copy()
        guest.reload()
        assert (guest.tile == kept).all()
        shown |= guest.tile == levels
        assert not shown[guest.trial["y"], guest.trial["x"]]
        guest.solve([1, 2, 3, 15])
        played += 1
    assert played == 80
    assert shown.mean() > 0.95


def test_masks_differ_between_participants(lab):
    slug = lab.study()
    assert len({lab.join(slug).state["tile"]["levels"] for _ in range(5)}) == 5


def test_one_fractal_at_two_depths_is_one_picture(lab):
    pictures = [lab.post("/pictures/fractals", {"bits": bits})["id"] for bits in (4, 6)]
    design = {"pictures": pictures, "blocks_per_participant": 2, "trials_per_block": 5}
    facts = lab.post("/design-checks", {"slug": "s", "title": "T"} | design)
    assert facts["blocks_per_picture"] == 2


def test_one_photograph_prepared_twice_is_never_met_twice(lab):
    first = lab.upload()
    again = lab.post(f"/pictures/{first}/versions", {"bits": 5})["id"]
    copy = lab.upload(lab.request("GET", f"/pictures/{first}/levels.png").content)
    other = lab.upload()
    slug = lab.study(pictures=[first, again, copy, other], blocks_per_participant=2)
    for _ in range(6):
        lab.join(slug).finish()
    counts = {cell["picture"]: cell["participants"] for cell in lab.results(slug)["cells"]}
    assert counts == {first: 2, again: 2, copy: 2, other: 6}
