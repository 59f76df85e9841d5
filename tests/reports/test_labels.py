"""Every page, figure and file says what its numbers are of."""

import pytest

from pixelguess.database.tables import Measurement
from pixelguess.web.templates import environment
from tests.reports.reading import fetch, page_of, rows_of
from tests.support.jobs import work
from tests.support.lab import photograph

SWEEP = [{"name": "10 %", "deleted": 0.15}, {"name": "half", "deleted": 0.5}]
TABS = "?view=estimates", "/report?full=true", "/measures"
NAMES = ["größer (32 px, 2 bits)", "größer (32 px, 3 bits)"]


def test_a_nested_sweep_of_two_depths_keeps_them_apart_and_names_its_faults(lab):
    ids = [lab.upload(photograph(n), "größer", size=32, bits=2 + n) for n in range(2)]
    design = {"conditions": SWEEP, "blocks_per_participant": 4, "nested": True}
    slug = lab.study(pictures=ids, trials_per_block=25, **design)
    lab.join(slug).finish()
    lab.work()
    for page in (page_of(lab, f"{slug}?view=estimates"), page_of(lab, f"{slug}/report?full=true")):
        assert "no entropy rate yet for 2 pictures. A picture needs 50 trials" in page

    lab.join(slug).finish()
    lab.work()
    work(lab.engine, Measurement, ids)
    live, report, measures = (page_of(lab, slug + tab) for tab in TABS)
    for page in (live, report, measures):
        assert all(words in page for words in (*NAMES, "Order is confounded with deletion"))
    assert [row[0] for row in rows_of(live, "means")] == [
        f"{condition}, {bits} bits"
        for condition in ("10 % (15 % deleted)", "half (50 % deleted)")
        for bits in (2, 3)
    ]
    assert page_of(lab, f"{slug}?view=pictures").count("hard.png?condition=") == 4
    codes = [lab.get(f"/pictures/{id}/measures")["measures"]["entropy_rate_bound"] for id in ids]
    for page in (live, report):
        assert [row[0] for row in rows_of(page, "rate")] == NAMES
        assert [row[-1] for row in rows_of(page, "rate")] == [f"{code:.2f}" for code in codes]
    assert [row[0] for row in rows_of(report, "as-published")] == NAMES * 2
    found = lab.get(f"/studies/{slug}/report")
    assert found["order_confounded"]
    assert all("confounded" in found["captions"][name] for name in ("guesses", "bounds"))
    for name, titles in {"guesses": "50 % deleted, 3 bits", "bounds": "noise fill, 2 bits"}.items():
        assert titles in fetch(lab, slug, f"figures/{name}.svg").text


def test_exports_give_the_present_name_and_a_mark_only_for_excel(lab):
    picture = lab.upload(name="before")
    slug = lab.study(pictures=[picture])
    lab.join(slug).finish()
    lab.work()
    assert lab.request("PUT", f"/pictures/{picture}/credit", json={"name": "größer, a"}).is_success
    for table in ("results", "trials", "guesses"):
        assert {row["picture_name"] for row in lab.table(slug, table)} == {"größer, a"}
        plain, marked = (fetch(lab, slug, f"{table}.csv", excel=on).content for on in (False, True))
        assert marked == b"\xef\xbb\xbf" + plain
        assert f"{table}.csv?excel=true" in page_of(lab, f"{slug}/exports")


def test_a_refuted_lower_bound_gives_no_redundancy(lab, play):
    picture = lab.upload(photograph(0))
    slug = lab.study(pictures=[picture], trials_per_block=16)
    # Every number of guesses once: the lower bound is all of 4 bits.
    play(lab.join(slug), lab.levels(picture), range(1, 17))
    lab.work()
    live, report = page_of(lab, f"{slug}?view=estimates"), page_of(lab, f"{slug}/report?full=true")
    assert rows_of(report, "erasure-entropy-upper_assisted")[0][-3:-1] == ["refuted (4.00)", "–"]
    for page, table in ((report, "as-published"), (live, "cells"), (live, "means")):
        assert "refuted (4.00)" in rows_of(page, table)[0]
    figure = fetch(lab, slug, "figures/bounds.svg").text
    assert ("lower bound, refuted" in figure, "provisional" in figure) == (True, False)


def test_trials_that_the_model_finished_are_shown_apart(lab):
    slug = lab.study(conditions=[{"name": "next", "game": "uncovering"}], trials_per_block=10)
    guest = lab.join(slug)
    guest.solve(), guest.solve()
    lab.work()
    live, report, measures = (page_of(lab, slug + tab) for tab in TABS)
    assert all("finished 80 % of the trials in “next”" in p for p in (live, report, measures))
    assert rows_of(live, "cells")[0][1] == "10 1 participant 8 finished by the model"
    assert rows_of(report, "entropy-rate-upper_assisted")[0][2:4] == ["10", "8"]


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [(-0.004, "%.2f", "0.00"), (0.001, "%+.2f", "0.00"), (-0.4, "%.0f", "0"), (-1, "%.0f", "−1")],
)
def test_zero_has_no_sign(value, style, text):
    assert environment.get_template("macros/quantities.html").module.number(value, style) == text


def test_the_plot_against_machines_does_not_call_simulated_participants_people(lab):
    picture = lab.upload(size=32)
    slug = lab.study(pictures=[picture])
    [token] = lab.post(f"/studies/{slug}/simulated", {"participants": 1})["tokens"]
    lab.guest(token).finish(), lab.join(slug).finish()
    lab.work()
    work(lab.engine, Measurement, [picture])
    for who, simulated in (("People", False), ("Simulated", True)):
        figure = fetch(lab, slug, "measures/machines.svg", simulated=simulated).text
        assert f"{who}, 1 % deleted: erasure entropy" in figure
