"""From 16 photographs to a report that finds an effect planted in simulated players."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.ndimage import zoom

from tests.browser.test_saving import saved
from tests.support.lab import png

PLAYERS, PATIENCE = 12, 90_000
FOUND = re.compile(
    r"With a hole of 11 × 11 pixels, inverted pictures took (\S+) bits? more than original "
    rf"pictures, 95 % interval (\S+) to (\S+); {PLAYERS} simulated participants, 16 scenes\."
)


def hills(seed):
    """So smooth that a hole hides little, and a few players show the effect far beyond chance."""
    return png(zoom(np.random.default_rng(seed).uniform(40, 215, (3, 3)), 128 / 3).clip(0, 255))


def sentence(page, name="answer"):
    return " ".join(page.locator(f"#{name}-sentence").inner_text().split())


def test_the_template_leads_to_a_report_that_finds_the_planted_effect(user, tmp_path):
    page, slug = user.page, f"inverted-{user.name}"
    for seed in range(16):
        folder = tmp_path / ("odd" if seed % 2 else "even")
        folder.mkdir(exist_ok=True)
        (folder / f"{seed}.png").write_bytes(hills(seed))
    user.visit("/pictures")
    user.drop(tmp_path / "even", tmp_path / "odd")
    user.sees("16 added")
    user.start_from("Objects or smoothness", f"Inverted {user.name}")
    user.press("Create the draft")
    user.arrives(f"/studies/{slug}")
    user.sees("did inverted pictures take more bits than original pictures?", "#answer")

    user.press("Rehearse")
    user.type({"Simulated participants": PLAYERS})
    user.field("Plant an effect").check()
    expect(user.field("Worse on")).to_have_value("inverted")
    user.field("Size").select_option(label="Large")
    user.press("Start the rehearsal")
    expect(user.fact("Finished")).to_have_text(str(PLAYERS), timeout=PATIENCE)
    expect(page.locator("#worker")).to_have_text("Up to date", timeout=PATIENCE)
    on_live = sentence(page)
    found = FOUND.fullmatch(on_live)
    assert found, on_live
    estimate, low, high = map(float, found.groups())
    assert 0 < low < estimate < high

    page.get_by_role("link", name="Report").click()
    user.sees("16 were inverted (turned by 180°)", "#methods")
    assert sentence(page) == on_live
    expect(page.locator("#answer img")).not_to_have_js_property("naturalWidth", 0)
    assert user.download("The answer figure as PDF").read_bytes().startswith(b"%PDF")
    [row] = csv.DictReader(saved(page, "#contrasts", "CSV")[1:].splitlines())
    numbers = [float(row[f"First minus second{part}"]) for part in ("", ": low", ": high")]
    assert (row["Planned"], numbers) == ("yes", pytest.approx([estimate, low, high]))

    # The folders became a tag, which nobody planned to compare.
    user.field("Compare by").select_option("folder")
    user.press("Compare")
    user.sees("Explored, not planned", "#explored-sentence")
    assert {"“odd”", "“even”"} <= set(re.findall("“.*?”", sentence(page, "explored")))
    assert sentence(page) == on_live
    assert "explored, not planned" in saved(page, "#explored-contrast", "LaTeX")
    user.audit()
