"""The sentence and figure with which Live and Report open, and the one bound on every page."""

import html
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from numpy.testing import assert_allclose
from sqlmodel import select

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Study
from pixelguess.figures.study import FIGURES
from pixelguess.figures.study.subject import Subject
from pixelguess.reports.answer import answer_of, of_contrast
from pixelguess.results.named import named_results
from pixelguess.science.bounds.shannon import Interval
from pixelguess.studies.edition import load
from tests.figures.plotted import drawn, error_bars, lines, words
from tests.reports.reading import fetch, page_of, rows_of
from tests.support.lab import checked, photograph

# Wording and drawing do not depend on the database.
pytestmark = [
    pytest.mark.usefixtures("lab"),
    pytest.mark.parametrize("lab", ["sqlite"], indirect=True),
]

MARKUP = "<i>a&b</i>"
VERSIONS = {"by": "version", "a": "original", "b": "inverted"}
CONDITIONS = {"by": "condition", "a": "few", "b": "half"}
GENERAL = {"participants": 40, "scenes": 16, "people_in_general": True, "pictures_in_general": True}
BOUND = "{estimate:.2f} [{low:.2f}, {high:.2f}]"


def subject(lab, slug):
    lab.work()
    with transaction(lab.engine) as session:
        row = session.exec(select(Study).where(Study.slug == slug)).one()
        return Subject(load(session, row), named_results(session, row, False))


def version(lab, picture, transform):
    return lab.post(f"/pictures/{picture}/versions", {"transform": transform})["id"]


def sentence_on(page, name="answer"):
    text = re.search(f'id="{name}-sentence">(.*?)</p>', page, re.S)[1]
    return " ".join(html.unescape(text).split())


@pytest.fixture(scope="module")
def compared(lab):
    """Two scenes, each upright and inverted, under two conditions, and two planned contrasts."""
    ids = [lab.upload(photograph(seed, 64), size=32) for seed in (801, 802)]
    for id, kind in zip(ids, ("face", MARKUP), strict=True):
        checked(lab.request("PUT", f"/pictures/{id}/tags", json={"kind": kind}))
    slug = lab.study(
        pictures=ids + [version(lab, id, "inverted") for id in ids],
        conditions=[{"name": "few", "deleted": 0.1}, {"name": "half", "deleted": 0.5}],
        contrasts=[VERSIONS, CONDITIONS],
        blocks_per_participant=2,
        stop_at_margin=0.05,
    )
    before = answer_of(subject(lab, slug))
    for guest in [lab.join(slug) for _ in range(4)]:
        guest.finish()
    return SimpleNamespace(slug=slug, before=before, of=subject(lab, slug))


@pytest.mark.parametrize(
    ("gap", "changes", "sentence"),
    [
        (
            (0.31, 0.18, 0.44),
            {},
            "Inverted pictures took 0.31 bit more than original pictures, 95 % interval 0.18 to "
            "0.44; 40 people, 16 scenes.",
        ),
        (
            (-1.25, -1.5, -1),
            {"by": "condition", "a_value": "half", "b_value": "few"},
            "Condition “few” took 1.25 bits less than condition “half”, 95 % interval 1.00 to "
            "1.50; 40 people, 16 scenes.",
        ),
        (
            (0.03, -0.1, 0.16),
            {"b_value": "phase_scrambled", "within": "few", "planned": False},
            "Explored, not planned. No clear difference: in “few”, phase-scrambled pictures took "
            "0.03 bit more than original pictures, 95 % interval 0.10 less to 0.16 more; "
            "40 people, 16 scenes.",
        ),
        (
            (0.5, 0.25, 0.75),
            {"participants": 1, "people_in_general": False, "speaks_for": "one observer"},
            "Inverted pictures took 0.50 bit more than original pictures, 95 % interval 0.25 to "
            "0.75 for one observer; 1 person, 16 scenes.",
        ),
    ],
)
def test_the_sentence_gives_the_direction_and_the_doubt(compared, gap, changes, sentence):
    fields = GENERAL | changes | {"difference": Interval(*gap)}
    found = compared.of.results.contrasts[0].model_copy(update=fields)
    assert of_contrast(compared.of, found).sentence == sentence


def test_before_any_trial_it_asks_the_question(lab, compared):
    asked = "Did inverted pictures take more bits than original pictures? No trial counts yet."
    assert (compared.before.sentence, compared.before.answered) == (asked, False)
    page = page_of(lab, lab.draft())
    assert sentence_on(page) == "How predictable are the pictures? No trial counts yet."
    assert "figures/" not in page


def test_live_and_report_open_with_the_same_sentence(lab, compared):
    answer = lab.get(f"/studies/{compared.slug}/report")["answer"]
    assert answer["sentence"].endswith(
        "these observers and these pictures only; 4 people, 2 scenes."
    )
    assert "Each of 2 conditions has the same weight in both." in answer["notes"]
    assert "2 contrasts were planned" in answer["notes"][-1]
    [other] = answer["others"]
    assert "ondition “half” took" in other
    found = lab.results(compared.slug)
    for tab in ("", "/report"):
        page = page_of(lab, compared.slug + tab)
        assert sentence_on(page) == answer["sentence"]
        assert other in " ".join(page.split())
        assert [row[5:7] for row in rows_of(page, "contrasts")] == [
            [BOUND.format(**each["b"]), BOUND.format(**each["a"])] for each in found["contrasts"]
        ]
        assert not re.search("plain|as-published|<i>", page.split('id="methods"')[0])
    assert "once every planned contrast is within ±0.05 bit" in page_of(lab, compared.slug)


def test_an_explored_contrast_is_marked_wherever_it_goes(lab, compared):
    path, asked = compared.slug, {"by": "kind", "a": "face", "b": MARKUP}
    for tab in ("", "/report"):
        page = lab.page(f"/studies/{path}{tab}?by=kind&a=face&b=%3Ci%3Ea%26b%3C/i%3E")
        assert sentence_on(page, "explored").startswith("Explored, not planned")
        assert f"pictures with kind “{MARKUP}”" in sentence_on(page, "explored")
        assert "xplored" not in sentence_on(page)
        assert rows_of(page, "explored-contrast")[0][1] == "no"
        assert "<i>" not in page
    figure = fetch(lab, path, "contrast.svg", **asked)
    assert "Explored, not planned" in figure.text
    assert f"{path}-contrast-explored.svg" in figure.headers["content-disposition"]
    assert "xplored" not in sentence_on(
        page_of(lab, f"{path}?by=condition&a=half&b=few"), "explored"
    )
    assert "needs two different values" in page_of(lab, f"{path}?by=kind&a=face&b=face")


def test_the_figure_of_a_contrast_joins_each_scenes_versions(compared):
    of = compared.of
    found, (groups, difference) = of.contrast, drawn(FIGURES["contrast"], of).axes
    for axes, name, bounds in [
        (groups, "groups", (found.a, found.b)),
        (difference, "difference", [found.difference]),
    ]:
        assert_allclose(error_bars(axes)[name].bars, [list(vars(b).values()) for b in bounds])
    cells = [cell.leading.estimate for cell in of.results.cells]
    joined = lines(groups)["scenes"].get_ydata().reshape(-1, 3)[:, :2]
    assert_allclose(joined, list(zip(cells[:4], cells[4:], strict=True)))
    rehearsed = replace(of, results=of.results.model_copy(update={"simulated": True}))
    assert "Study with simulated participants" in words(drawn(FIGURES["contrast"], rehearsed))


def test_a_cell_and_a_condition_each_have_one_bound_on_every_page(lab, compared):
    slug, results = compared.slug, lab.results(compared.slug)
    cells, groups = (
        [re.findall(r"[\d.]+", BOUND.format(**each["leading"])) for each in found]
        for found in (results["cells"], results["groups"][:2])
    )

    def shown(path, table, column, only=""):
        rows = rows_of(page_of(lab, slug + path), table)
        return [re.findall(r"\d\.\d+", row[column]) for row in rows if row[0].startswith(only)]

    assert shown("?view=pictures", "cells", 2) == shown("?view=estimates", "cells", 2) == cells
    bounds = "/report?full=true", "erasure-entropy-upper_assisted"
    assert shown(*bounds, 3, only="photo") == cells[::2] + cells[1::2]
    assert shown(*bounds, 2, only="Pooled") == shown("?view=estimates", "means", 3) == groups
    assert shown("", "groups", 4, only="All") == shown("/report", "groups", 4, only="All") == groups
    measures = lab.get(f"/studies/{slug}/measures")["pictures"]
    played = [m["value"] for p in measures for m in p["measures"] if m["source"] == "participants"]
    assert played == [cell["leading"]["estimate"] for cell in results["cells"]]
    tightest = [m["value"] for p in measures for m in p["measures"] if m["source"] == "both"]
    assert tightest == [cell["upper_joint"]["estimate"] for cell in results["cells"]]


@pytest.mark.parametrize(
    ("conditions", "opening"),
    [
        ([{}], "The erasure entropy is"),
        ([{"name": "far", "deleted": 0.5}, {"name": "near"}], "In “near”, the erasure entropy is"),
        ([{"hole": 2}], "With a hole of 5 × 5 pixels, the entropy is"),
        ([{"game": "uncovering"}], "The entropy rate is"),
    ],
)
def test_with_no_contrast_it_gives_one_bound_and_the_redundancy(lab, conditions, opening):
    slug = lab.study(pictures=[lab.upload(size=32)], conditions=conditions)
    for guest in [lab.join(slug) for _ in conditions]:
        guest.finish()
    of = subject(lab, slug)
    bound = of.results.cells[-1].leading
    assert answer_of(of).sentence == (
        f"{opening} at most {bound.estimate:.2f} of 4 bits per pixel, 95 % interval "
        f"{bound.low:.2f} to {bound.high:.2f} for these observers and these pictures only, so "
        f"redundancy is at least {100 - 25 * bound.estimate:.0f} %; 1 person, 1 scene."
    )
    [axes] = drawn(FIGURES["conditions"], of).axes
    wanted = [cell.leading.estimate for cell in of.results.cells]
    assert error_bars(axes)["conditions"].values == wanted


def test_the_methods_describe_scenes_versions_balance_and_contrasts(lab, compared):
    methods = lab.get(f"/studies/{compared.slug}/report")["methods"]
    for phrase in (
        "stretched to the full range and cut",
        "2 were inverted (turned by 180°). The pictures formed 2 scenes",
        "Conditions and versions were spread evenly over a participant’s blocks",
        "We planned 2 contrasts",
        "inverted pictures minus original pictures, whose interval speaks for these observers",
        "each had the same weight",
        "every planned contrast lay within ±0.05 bit, from at least 8 participants and 400 trials",
    ):
        assert phrase in methods


def test_the_methods_say_which_pictures_were_not_stretched_and_how_each_was_made(lab):
    kept, fractal = lab.upload(size=32, stretch=False), lab.post("/pictures/fractals", {"size": 32})
    methods = lab.get(f"/studies/{lab.draft(pictures=[kept])}/report")["methods"]
    assert "Grey values were not stretched" in methods
    assert not re.search("stretched to|formed|planned|spread evenly", methods)
    twice = version(lab, version(lab, fractal["id"], "block_scrambled"), "negative")
    methods = lab.get(f"/studies/{lab.draft(pictures=[kept, twice])}/report")["methods"]
    for phrase in (
        "1 was generated as a Gaussian fractal",
        "full range, except in 1 picture,",
        "1 was block-scrambled (blocks of 8 × 8 pixels shuffled) and then made negative",
    ):
        assert phrase in methods
