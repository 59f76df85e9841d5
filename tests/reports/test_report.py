import re
from importlib.metadata import version
from math import log2

import pytest

from pixelguess.games.condition import Condition
from pixelguess.reports.tables import table_one
from pixelguess.results.result_schema import Results
from tests.reports.reading import page_of, rows_of


def report_of(lab, slug, **params):
    lab.work()
    return lab.get(f"/studies/{slug}/report", **params)


def test_table_one_is_uncorrected_and_stands_beside_the_published_means(lab, known):
    report = report_of(lab, known.slug)
    [table] = report["tables"]
    columns = {column["name"]: column for column in table["columns"]}
    assert table["pictures"] == [known.photo, known.fractal]
    assert columns["upper"]["values"] == pytest.approx([1.75, 2])
    assert columns["upper"]["mean"] == pytest.approx({"mean": 1.875, "standard_error": 0.125})
    # Σ i·(q_i − q_(i+1))·log2 i, in which only i = 2 and i = 4 count.
    assert columns["lower"]["values"] == pytest.approx([2 / 8 * log2(2) + 4 / 8 * log2(4), 2])
    assert "provisional" in columns["lower"]["label"]
    published = {name: list(column["published"].values()) for name, column in columns.items()}
    assert {name: means for name, means in published.items() if means} == {
        "upper": [1.32, 1.47],
        "lower": [0.78, 0.95],
        "serial": [2.15],
        "mode": [1.99],
        "average": [1.71],
        "median": [1.42],
    }
    for cell, value in zip(report["cells"], columns["median"]["values"], strict=True):
        counts = cell["predictors"]["median"]["histogram"]
        assert value == pytest.approx(-sum(n / 8 * log2(n / 8) for n in counts if n))


def test_a_new_predictor_gets_a_column_even_while_it_lacks_a_cell(lab, known):
    results = Results.model_validate(lab.results(known.slug))
    median = results.cells[0].predictors["median"]
    results.cells[0].predictors["oracle"] = median
    column = next(table_one(Condition(), results)).columns[-1]
    assert (column.name, column.values) == ("oracle", [median.upper_plugin, None])
    assert (column.mean, column.published) == (None, {})


@pytest.mark.parametrize(
    "words",
    [
        "recruited through Prolific",
        "3 participants consented, not counting 1 who withdrew",
        "Of the 3, 2 finished and 1 had yet to finish",
        "1 was excluded (the researchers’ decision: 1)",
        "16 trials from 1 participant,",
        "2 pictures of 32 × 32 pixels and 16 grey levels (4 bits)",
        "1 was generated as a Gaussian fractal",
        "uncalibrated sRGB displays",
        "1 % of the pixels were deleted and replaced with random greys",
        "2 blocks of 8 trials",
        "no catch trials",
        "For 2 of 2 combinations",
        "erasure entropy",
        f"pixelguess {version('pixelguess')}",
    ],
)
def test_the_methods_give_the_real_design_and_counts(lab, known, words):
    assert words in report_of(lab, known.slug)["methods"]


def test_the_methods_claim_nothing_that_was_not_done(lab, known):
    methods = report_of(lab, known.slug)["methods"]
    for words in ("simulated", "bank card", "practice", "implausibly", "nested", "bonus", "panel"):
        assert words not in methods
    assert not re.search("Parks|Cover|stake|coefficient|close itself|integrating", methods)


def test_the_methods_follow_a_richer_design(lab):
    conditions = [
        {"name": "far", "deleted": 0.5, "fill": "black"},
        {"name": "near", "deleted": 0.125, "fill": "black"},
        {"name": "ring", "window": 17, "annulus": True},
    ]
    rules = {"catch_trials": 5, "exclude_cheats": True, "onboarding": True, "pixel_mm": 2.5}
    slug = lab.draft(conditions=conditions, blocks_per_participant=3, **rules)
    methods = report_of(lab, slug)["methods"]
    for words in (
        "No people have taken part yet.",
        "In conditions “near” and “far”, 12.5 or 50 % of the pixels were deleted and replaced "
        "with black.",
        "window of 35 × 35 pixels round the target was visible, and the target’s eight neighbours",
        "in up to 3 blocks, most deleted first",
        "more than 3 guesses on at least 2 of them",
        "They came before the first scored trial.",
        "implausibly well",
        "about 2.5 mm",
    ):
        assert words in methods


def test_exclusions_are_counted_by_rule_and_so_are_those_kept_in_spite_of_one(lab):
    slug = lab.study(trials_per_block=2, catch_trials=1)
    guests = [lab.join(slug) for _ in range(3)]
    for guest in guests:
        obvious = int(guest.tile[guest.trial["y"], guest.trial["x"] - 1])
        guest.solve([(obvious + step) % 16 for step in (1, 2, 3, 0)])
        guest.solve()
    kept = {"excluded": False, "reason": "a faulty mouse"}
    lab.request("PUT", f"/studies/{slug}/participants/{guests[0].id}/exclusion", json=kept)
    methods = report_of(lab, slug)["methods"]
    assert "2 were excluded (failed catch trials: 2). The researchers kept 1 whom" in methods
    assert "2 trials from 1 participant," in methods


def test_simulated_participants_are_kept_apart_and_called_simulated(lab):
    slug = lab.study()
    for token in lab.post(f"/studies/{slug}/simulated", {"participants": 2})["tokens"]:
        lab.guest(token).finish()
    people, simulated = (report_of(lab, slug, simulated=flag) for flag in (False, True))
    assert people["tables"][0]["pictures"] == []
    assert people["methods"].startswith("No people have taken part yet.")
    assert "10 trials from 2 simulated participants" in simulated["methods"]
    assert not re.search("recruited|consented|Participants saw", simulated["methods"])
    assert "simulated participants" in simulated["captions"]["bounds"]


def test_the_page_shows_the_numbers_of_the_api(lab, known):
    page = page_of(lab, f"{known.slug}/report?full=true")
    photo, _, mean, published = rows_of(page, "as-published")
    lower = "refuted (1.25)" if lab.results(known.slug)["cells"][0]["lower_refuted"] else "1.25"
    assert photo[:3] == ["&lt;i&gt;photo&lt;/i&gt;", "1.75", lower]
    assert mean[1] == "1.88 ± 0.12"
    assert published[1] == "1.32 DJK 1.47 DCK"

    report = report_of(lab, known.slug)
    cell = report["cells"][0]
    upper = "{estimate:.2f} [{low:.2f}, {high:.2f}]"
    leading, plain = (upper.format(**cell[name]) for name in ("upper_assisted", "upper"))
    row = rows_of(page, "erasure-entropy-upper_assisted")[0]
    assert [*row[1:4], row[5]] == ["1", "8", leading, plain]
    assert row[4].split()[0] == f"{100 - 25 * cell['upper_assisted']['estimate']:.0f}"
    gaps = [machine["difference"]["estimate"] for machine in cell["predictors"].values()]
    _, *differences, learned = rows_of(page, "differences")[0]
    assert learned == upper.format(**cell["predictors"]["learned"]["cross_entropy"])
    shown = [float(gap.split()[0].replace("−", "-")) for gap in differences]
    assert shown == pytest.approx(gaps, abs=0.005)
    exclusions = rows_of(page, "exclusions")
    assert exclusions[0][4:7] == ["2", "16", upper.format(**cell["with_excluded"]["upper"])]
    assert sum(int(row[-1]) for row in exclusions) == 0
    assert f"{report['pictures'][1]['preparation']['calculated_erasure_entropy']:.2f}" in page
    assert "<i>" not in page
