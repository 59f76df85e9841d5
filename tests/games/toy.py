"""A toy board, move and predictor: all that the server is ever told of them."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from pixelguess import games
from pixelguess.games.betting import Betting
from pixelguess.games.part import StudyTemplate
from pixelguess.science import predictors
from pixelguess.science.predictors.view import Predictor, by_probability
from pixelguess.studies import texts


class Blackout(games.Board):
    name = "blackout"
    chosen_by = (("game", "blackout"),)
    ignores = ("fill",)
    refuses = games.Board.refuses | {"annulus": "a blackout has no annulus"}
    hint = "a blackout hides spots"
    template = StudyTemplate("dark", "In the dark", "Spots go black.", [{"game": "blackout"}])
    quantity = "spot entropy"
    meaning = "The spot entropy is that of a spot in the dark."
    unit = "spot"
    task = "The blackout is a toy."

    @property
    def viewing(self):
        return replace(self.condition.viewing, fill="black")

    @staticmethod
    def simulated_order(tile, x, y, rng, skill):
        return list(range(2**tile.bits))

    @classmethod
    def hidden(cls, group):
        return "some spots went black"


class Wagering(Betting):
    name = "wager"
    chosen_by = (("game", "wagering"),)
    hint = "wagering is for fun"
    template = None
    estimate = "from wagers"
    footnote = "Wagers are a toy."
    answer = "made a wager"


def _evenly(view, truth):
    return by_probability(np.full((len(truth), 2**view.bits), 2.0**-view.bits), truth)


EVEN = Predictor("even", _evenly, gives_probabilities=True, note="The even predictor is a toy.")


def register_and_play(folder):
    """For a new process, since games are listed before the rest of the server is imported."""
    games.register(Blackout)
    games.register(Wagering())
    texts.DEFAULTS.update(instructions_blackout="Mind the dark.", instructions_wager="Wager!")
    predictors.PREDICTORS[EVEN.name] = EVEN
    with import_module("tests.support.in_process").in_process(folder, None) as lab:
        return _play(lab)


def _play(lab):
    picture = lab.upload(size=32)
    [dark] = lab.get("/templates")["dark"]["design"]["conditions"]
    slug = lab.study(pictures=[picture], conditions=[dark, {"name": "fun", "game": "wagering"}])
    for guest in [lab.join(slug) for _ in range(2)]:
        for trial in range(1, 6):
            if not guest.send(trial, 1, 0, stakes=[256] * 16).is_success:
                guest.solve(range(16))
    paths = {
        "editor": "/studies/new",
        "task": f"/s/{slug}",
        "live": f"/studies/{slug}?view=estimates",
        "report": f"/studies/{slug}/report?full=true",
    }
    results, signed_in = lab.results(slug), {"Authorization": f"Bearer {lab.token}"}
    tile = f"/pictures/{picture}/tile.png?game=blackout&"
    return {
        "results": results,
        "refusals": [
            lab.request("GET", tile + field).json()["detail"]
            for field in ("annulus=true", "basis=haar", "uncover=true")
        ],
        **{name: lab.http.get(path, headers=signed_in).text for name, path in paths.items()},
    }
