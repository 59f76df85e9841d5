"""A game needs its own module and a line in the list. So does a predictor, to be reported."""

import json
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor

import pytest

from tests.games import toy
from tests.reports.reading import rows_of


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(toy.register_and_play, tmp_path_factory.mktemp("toy")).result()


def test_the_editor_offers_it_and_knows_its_fields(seen):
    for words in ("<option>blackout<", "<option>wagering<", "In the dark", "blackout hides spots"):
        assert words in seen["editor"]
    moves, boards = json.loads(re.search("data-choices='(.*?)'", seen["editor"])[1])
    assert moves[-1] == {"chosenBy": [["game", "wagering"]], "unused": []}
    assert boards[-1]["unused"] == ["fill", "basis", "band", "annulus"]


def test_what_it_cannot_be_played_with_is_refused(seen):
    assert [refusal.removeprefix("query: ") for refusal in seen["refusals"]] == [
        "a blackout has no annulus",
        "this game is for the pixel basis only",
        "uncovering and blackout cannot be played in one condition",
    ]


def test_it_is_explained_played_and_counted(seen):
    assert "Mind the dark." in seen["task"]
    assert "Wager!" in seen["task"]
    dark, fun = seen["results"]["cells"]
    assert (dark["quantity"], dark["trials"], fun["trials"]) == ("spot entropy", 5, 5)
    assert fun["cross_entropy"]["estimate"] == 4


def test_the_live_view_speaks_of_it_in_its_own_words(seen):
    for words in ("assisted or from wagers", "bits per pixel or spot", toy.Blackout.meaning):
        assert words in seen["live"]
    dark, fun = rows_of(seen["live"], "means")
    assisted = seen["results"]["cells"][0]["upper_assisted"]
    assert dark[3] == "{estimate:.2f} {low:.2f} to {high:.2f}".format(**assisted)
    assert (fun[3].split()[0], fun[3].split()[-2:]) == ("4.00", ["from", "wagers"])


def test_the_report_describes_it_and_gives_it_a_table(seen):
    for words in ("some spots went black", "The blackout is a toy.", "participant made a wager"):
        assert words in seen["report"]
    assert rows_of(seen["report"], "spot-entropy-upper_assisted")[0][2] == "5"
    assert rows_of(seen["report"], "erasure-entropy-cross_entropy")[0][3].startswith("4.00")


def test_a_new_predictor_shows_its_cross_entropy(seen):
    """Even probabilities on 16 levels cost 4 bits."""
    assert "Even predictor’s cross-entropy" in seen["live"]
    assert [row[-3] for row in rows_of(seen["live"], "means")] == ["4.00", "4.00"]
    assert "learned and even predictors, which are ours" in seen["report"]
    assert toy.EVEN.note in seen["report"]
    assert [row[-1][:4] for row in rows_of(seen["report"], "differences")] == ["4.00", "4.00"]
