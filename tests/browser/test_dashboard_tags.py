"""Tags, versions, regions and planned contrasts, at the dashboard."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.researcher import MARKUP
from tests.pictures.test_regions import box, region_of
from tests.support.lab import photograph, png


def test_folders_a_sheet_and_a_selection_give_tags_that_a_contrast_is_planned_on(user, tmp_path):
    lab, page = user.lab, user.page
    files = ["set/faces/1.png", "set/faces/.DS_Store", "set/houses/1.png", "Houses/mill.png"]
    for seed, name in enumerate(files):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(photograph(seed))
    user.visit("/pictures")
    user.type({"Folders become the tag": "Kind"})
    user.drop(tmp_path / "set")
    expect(page.locator("#tally")).to_have_text("2 added")
    user.field("Stretch").uncheck()
    user.field("Choose a folder").set_input_files(tmp_path / "Houses")
    user.sees("3 pictures", "#library")
    assert lab.get("/tags")["kind"] == {"faces": 1, "houses": 2}
    stretched = {p["name"]: p["preparation"]["stretch"] for p in lab.get("/pictures")["items"]}
    assert stretched == {"faces/1.png": True, "houses/1.png": True, "mill.png": False}

    (sheet := tmp_path / "tags.csv").write_text("file;light\nmill;dim\n1.png;dim")
    user.field("Tags from a spreadsheet").set_input_files(sheet)
    user.sees("Row 3: “1.png” could be any of", "#sheet-problem")
    sheet.write_text("file;light\nmill;dim")
    user.field("Tags from a spreadsheet").set_input_files(sheet)
    user.sees("light: dim", "#gallery")

    user.press("Select all 3")
    user.field("Filter by light").select_option("light:")
    user.sees("2 selected")
    user.press("Tag")
    user.type({"Tag": "light", "Value": MARKUP})
    user.press("Set the tag")
    user.sees("No picture matches")
    user.field("Filter by light").select_option(f"light:{MARKUP}")
    user.press("Select all 2", "Make versions", "Make them")
    user.sees("12 of 13 pictures")
    user.audit()

    user.visit("/studies/new")
    user.type({"Title": user.name})
    user.field("Filter by version").select_option("version:original")
    user.press("All", "Add a contrast")
    user.field("Compare by").select_option("light")
    user.field("Inverted").check()
    user.sees("3 versions join")
    user.press("Add them now", "Add a contrast")
    user.sees("6 chosen")
    user.audit()
    user.press("Create the draft")
    user.arrives(f"/studies/{user.name}")
    assert lab.post(f"/studies/{user.name}/open")["contrasts"] == [
        {"by": "light", "a": "dim", "b": MARKUP},
        {"by": "version", "a": "original", "b": "inverted"},
    ]
    user.visit(f"/studies/{user.name}/edit")
    user.sees("by version: inverted compared with original")
    expect(user.fact("Scenes")).to_have_text("3")


def test_many_versions_are_made_under_a_bar(user):
    lab, page, held = user.lab, user.page, []
    for _ in range(9):
        lab.upload(size=32)
    user.visit("/pictures")
    page.route("**/versions", lambda route: held.append(route))
    bar = page.get_by_role("progressbar", name="Versions made")
    with page.expect_request("**/versions"):
        user.press("Select all 9", "Make versions", "Make them")
    expect(bar).to_be_visible()
    held[0].continue_()
    expect(bar).to_have_js_property("position", 8 / 9)
    assert lab.get("/tags")["version"]["inverted"] == 8
    page.unroute("**/versions")
    user.sees("54 pictures", "#library")


def test_a_region_is_painted_erased_undone_and_uploaded(user, tmp_path):
    picture, page = user.lab.upload(size=32), user.page
    user.visit(f"/pictures/{picture}")
    canvas = page.locator("canvas")

    def at(x, y):
        canvas.scroll_into_view_if_needed()
        place = canvas.bounding_box()
        step = place["width"] / 32
        return {"x": place["x"] + (x + 0.5) * step, "y": place["y"] + (y + 0.5) * step}

    user.type({"Brush size": 1})
    page.mouse.move(**at(3, 5))
    page.mouse.down()
    page.mouse.move(**at(12, 5))
    page.mouse.up()
    user.field("Erase").check()
    finger = page.context.new_cdp_session(page)
    for kind, points in {"touchStart": [at(9, 2)], "touchMove": [at(9, 9)], "touchEnd": []}.items():
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    user.sees("9 pixels, 0.9 % of the picture. Not saved yet")
    user.press("Clear", "Undo", "Save the region")
    user.sees("Region saved")
    painted = [[5, x] for x in range(3, 13) if x != 9]
    assert np.argwhere(region_of(user.lab, picture)).tolist() == painted

    (file := tmp_path / "eyes.png").write_bytes(png(255 * box((256, 256), 0, 0, 64)))
    user.field("Upload a region").set_input_files(file)
    expect(page.locator("#region-size")).to_have_text("64 pixels, 6.3 % of the picture.")
    user.audit()
