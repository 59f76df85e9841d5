"""The games that go beyond the paper's, in the report."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from pixelguess.studies.presets import TEMPLATES
from tests.reports.reading import dots, page_of, rows_of

CONDITIONS = [
    {"name": "pair", "panel": 2},
    {"name": "next", "game": "uncovering"},
    {"name": "bets", "game": "betting"},
    {"name": "band", "basis": "haar", "band": "h1"},
]
BOUND = "{estimate:.2f} [{low:.2f}, {high:.2f}]"


def finish(guest):
    """Guess, or bet evenly where guesses are refused."""
    while guest.state["state"] == "playing":
        if guest.send(guest.trial["number"], 1, 0, stakes=[256] * 16).is_success:
            guest.reload()
        else:
            guest.solve(range(16))


@pytest.fixture(scope="module")
def mixed(lab):
    arrangements = {"stop_at_margin": 0.05, "bonus_per_point": 0.01, "exclude_cheats": True}
    slug = lab.study(pictures=[lab.upload(size=32)], conditions=CONDITIONS, **arrangements)
    for guest in [lab.join(slug) for _ in range(8)]:
        finish(guest)
    lab.work()
    return SimpleNamespace(slug=slug, report=lab.get(f"/studies/{slug}/report"))


def test_the_methods_say_which_game_was_played_where(mixed):
    for words in (
        "In conditions “pair” and “bets”, 1 % of the pixels were deleted",
        "In condition “next”, the target and all pixels after it in raster order were covered",
        "In condition “band”, 1 % of the coefficients in Haar band h1 were deleted",
        "In condition “bets”, the participant spread one stake",
        "In “pair”, panels of up to 2 shared their targets",
        "first try and each bit that the bets won",
        "lay within ±0.05 bit, from at least 8 participants or panels",
        "linear and learned predictors, which are ours",
        "was told the mask",
    ):
        assert words in mixed.report["methods"]


def test_what_is_cited_is_listed_and_nothing_else(lab, known, mixed):
    for report, count in [(lab.get(f"/studies/{known.slug}/report"), 4), (mixed.report, 6)]:
        citation = r"([A-Z][a-z]+)(?: and \w+| et al\.|’s)?,? \(?(\d{4})\)"
        listed = {re.match(r"(\w+).*?\((\d{4})\)", r).groups() for r in report["references"]}
        assert set(re.findall(citation, report["methods"])) == listed
        assert len(listed) == count


def test_the_papers_table_and_figures_keep_to_its_game(lab, mixed):
    assert [table["condition"] for table in mixed.report["tables"]] == ["pair"]


def test_a_study_without_the_papers_game_has_none_of_its_figures(lab):
    slug = lab.draft(**TEMPLATES["betting"].design)
    report = lab.get(f"/studies/{slug}/report")
    assert (list(report["captions"]), report["tables"], report["bases"]) == (
        ["conditions", "tiles"],
        [],
        None,
    )
    assert "from a palette" not in report["methods"]
    assert "Table 1." in page_of(lab, f"{slug}/report?full=true")
    for name in ("deletion", "guesses", "bounds", "bases"):
        assert lab.request("GET", f"/studies/{slug}/figures/{name}.svg").status_code == 404


def test_each_quantity_has_its_own_table_with_its_leading_bound_first(lab, mixed):
    page = page_of(lab, f"{mixed.slug}/report?full=true")
    pair, uncovered, bets, band = mixed.report["cells"]
    # Even bets on 16 levels cost 4 bits.
    assert bets["cross_entropy"]["estimate"] == 4
    for table, bounds in {
        "erasure-entropy-upper_assisted": [
            pair["upper_assisted"],
            pair["upper"],
            pair["panel"]["upper"],
        ],
        "entropy-rate-upper_assisted": [uncovered["upper_assisted"], uncovered["upper"]],
        "erasure-entropy-cross_entropy": [bets["cross_entropy"], bets["upper_assisted"]],
        "coefficient-entropy-upper_assisted": [band["upper_assisted"], band["upper"]],
    }.items():
        [row] = rows_of(page, table)
        assert [row[3], *row[5 : 4 + len(bounds)]] == [BOUND.format(**bound) for bound in bounds]
    assert re.findall(r"<strong>Table (\d+)", page) == [str(n) for n in range(1, 14)]


def test_bases_are_compared_with_deleted_pixels(lab, mixed):
    rows, cells = mixed.report["bases"]["rows"], mixed.report["cells"]
    assert [row["condition"] for row in rows] == ["pair", "bets", "band"]
    wanted = 1 - cells[3]["upper_assisted"]["estimate"] / 4
    assert rows[2]["redundancy_lower"]["estimate"] == pytest.approx(wanted)
    *_, band = rows_of(page_of(lab, f"{mixed.slug}/report?full=true"), "redundancies")
    assert band[3].startswith(f"{100 * wanted:.0f} [")


def test_the_map_puts_a_coefficient_in_the_middle_of_its_block(lab):
    picture = lab.upload(size=32)
    slug = lab.study(pictures=[picture], conditions=[{"basis": "haar"}], trials_per_block=1)
    guest = lab.join(slug)
    corner = guest.trial
    guest.solve(range(16))
    lab.work()
    assert list(dots(lab, slug, picture)) == [(corner["y"] + 4, corner["x"] + 4)]


def test_a_map_never_mixes_conditions(lab, mixed):
    picture = mixed.report["pictures"][0]["id"]
    uncovered = dots(lab, mixed.slug, picture, condition="next")
    assert dots(lab, mixed.slug, picture, quantity="entropy rate") == uncovered != {}
    assert dots(lab, mixed.slug, picture) == dots(lab, mixed.slug, picture, condition="pair")


def test_a_sweep_bounds_the_entropy_rate_in_the_report_and_the_live_view(lab):
    conditions = [{"name": f"{part}", "deleted": part} for part in (0.1, 0.3)]
    slug = lab.study(pictures=[lab.upload(size=32)], conditions=conditions, trials_per_block=50)
    for guest in [lab.join(slug) for _ in conditions]:
        guest.finish()
    [rate] = lab.results(slug)["entropy_rate"]["pictures"]
    assert "by integrating" in lab.get(f"/studies/{slug}/report")["methods"]
    exponent = round(rate["upper"]["estimate"] * 32**2 * np.log10(2))
    for path in (f"{slug}?view=pictures", f"{slug}/report?full=true"):
        [[_, used, bound, meaningful, possible, both, _]] = rows_of(page_of(lab, path), "rate")
        assert both.split()[0] == f"{rate['upper_joint']['estimate']:.2f}"
        assert (used, bound.split()[0]) == ("2", f"{rate['upper']['estimate']:.2f}")
        # 16^1024 is 10^1233.
        assert (meaningful.split()[0], possible) == (f"10^{exponent:,}", "10^1,233")
