"""Follows docs/tutorial.md on a new installation. REWRITE_DOCS=1 renews its illustrations."""

import io
import os
import re
import shlex
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.browser.player import Player
from tests.support.service import Service

ROOT = Path(__file__).parents[2]
TEXT = " ".join((ROOT / "docs/tutorial.md").read_text().split())
# A control in bold, perhaps with what to set it to; shown words in italics; an illustration.
MARK = re.compile(
    r"\*\*(?P<name>.+?)\*\*(?: to `(?P<value>.+?)`)?|\*(?P<shown>.+?)\*|!\[.+?\]\((?P<image>.+?)\)"
)
PICTURES, CATCH_TRIALS, PATIENCE = 8, 10, 60_000


class Reader:
    """Can do only what the tutorial names next, and waits for the words that it promises."""

    def __init__(self, page):
        self.page, self.marks = page, list(MARK.finditer(TEXT))

    def reads(self):
        while self.marks and (words := self.marks[0]["shown"]):
            expect(self.page.locator("main")).to_contain_text(
                words, use_inner_text=True, timeout=PATIENCE
            )
            del self.marks[0]

    def _next(self, kind, expected):
        self.reads()
        mark = self.marks.pop(0)
        assert mark[kind] == expected, f"The tutorial has {mark[0]} here"
        return mark

    def _ready(self, element):
        """A page shows its controls before their scripts have come."""
        expect(element).to_be_visible(timeout=PATIENCE)
        self.page.wait_for_load_state()
        return element

    def press(self, *names):
        for name in names:
            self._next("name", name)
            control = self.page.locator(f":is(a, button, label *):text-is('{name}'):visible")
            self._ready(control).click()

    def fill(self, label, own_choice=None):
        value = self._next("name", label)["value"] or own_choice
        field = self.page.get_by_label(re.compile(rf"^\s*{label}\b")).locator("visible=true")
        self._ready(field).fill(value)
        return value

    def illustrate(self, name, *selectors):
        """The picture takes in the elements that are selected."""
        path = ROOT / "docs" / self._next("image", f"images/tutorial-{name}.png")["image"]
        parts = [self._ready(self.page.locator(selector)) for selector in selectors]
        if os.environ.get("REWRITE_DOCS"):
            screenshot(self.page, parts).save(path, optimize=True)


def screenshot(page, parts, margin=12):
    for part in parts:
        for image in part.locator("img:visible").all():
            image.scroll_into_view_if_needed()
            image.evaluate("image => image.decode()")
    page.evaluate("scrollTo(0, 0)")
    boxes = [part.bounding_box() for part in parts]
    left, top = (min(box[start] for box in boxes) - margin for start in "xy")
    right = max(box["x"] + box["width"] for box in boxes) + margin
    bottom = max(box["y"] + box["height"] for box in boxes) + margin
    whole = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
    return whole.crop((left, top, right, bottom))


def finished(page):
    return page.locator("dt:text-is('Finished') + dd")


def upload(reader):
    folder = ROOT / re.search("PNG files in `(.+?)`", TEXT)[1]
    reader.press("Pictures")
    with reader.page.expect_file_chooser() as chooser:
        reader.press("choose files")
    chooser.value.set_files(sorted(folder.glob("*.png")))
    reader.illustrate("pictures", "#library li >> nth=0", "#library li >> nth=7")


def design(reader):
    reader.press("New study", "The main experiment")
    reader.fill("Title")
    reader.fill("Filter pictures by name")
    reader.press("All")
    trials, blocks = (
        int(reader.fill("Trials per block")),
        int(reader.fill("Blocks per participant")),
    )
    expect(reader.page.locator("[data-fact=cells]")).to_have_text(str(PICTURES))
    reader.illustrate("design", "#editor section >> nth=0", "#picker", "#editor .sticky")
    reader.press("Create the draft")
    return trials, blocks


def preview(reader):
    player = Player(reader.page)
    reader.press("Preview", "I agree to take part")
    player.pass_display_check()
    player.pass_practice()
    for _ in range(CATCH_TRIALS):
        player.solve()
    player.trial()
    reader.illustrate("task", "#picture", "#closeup", "#palette")
    player.solve()
    reader.page.go_back()


def rehearse(reader, trials, blocks):
    """Gives the participants and the trials that each picture gets."""
    reader.press("Rehearse")
    crowd = int(reader.fill("Simulated participants"))
    reader.press("Start the rehearsal")
    expect(finished(reader.page)).to_have_text(str(crowd), timeout=PATIENCE)
    reader.illustrate("live", "#answer")
    reader.press("Each picture")
    people = crowd * blocks // PICTURES
    expect(reader.page.locator("#cells [data-column=trials]")).to_have_text(
        [f"{people * trials} {people} participants"] * PICTURES, timeout=PATIENCE
    )
    reader.illustrate("each", "#views", "#cells")
    reader.press("All estimates")
    return str(people), str(people * trials)


def take_away(reader, folder):
    reader.press("Report", "Show the tables")
    reader.illustrate("report", "#as-published")
    figures = reader.page.locator("#figures img")
    assert min(figures.evaluate_all("images => images.map(image => image.naturalWidth)")) > 0
    reader.press("Exports")
    with reader.page.expect_download() as download:
        reader.press("archive.zip")
    download.value.save_as(folder / download.value.suggested_filename)


def open_to_people(reader):
    reader.press("Design")
    places = reader.fill("Places")
    reader.press("Save changes", "Open", "Open the study")
    expect(reader.page.locator("#status")).to_have_text("open")
    expect(finished(reader.page)).to_have_text(f"0 of {places}")
    reader.reads()


def test_the_tutorial_leads_from_eight_photographs_to_a_report(page, tmp_path, monkeypatch):
    reader = Reader(page)
    with Service(tmp_path) as service:
        service.serve()
        page.goto(re.search(r"http\S+/password/\S+", service.log.read_text())[0])
        reader.fill("Password", "correct horse battery")
        reader.press("Set password and sign in")
        upload(reader)
        trials, blocks = design(reader)
        preview(reader)
        each_picture = rehearse(reader, trials, blocks)
        take_away(reader, tmp_path)
        open_to_people(reader)
    assert reader.marks == []

    monkeypatch.chdir(tmp_path)
    command = shlex.split(re.search(r"```sh \S+pixelguess (.+?)```", TEXT)[1])
    rows = re.findall(r"main +(\d+) +(\d+)", service.run(*command).stdout)
    assert rows == [each_picture] * PICTURES
