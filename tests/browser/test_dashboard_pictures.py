"""The picture library."""

import re
from base64 import b64encode

import numpy as np
from playwright.sync_api import expect

from tests.browser.researcher import MARKUP, shows
from tests.support.lab import photograph, png


def test_a_dropped_batch_goes_two_at_a_time_and_survives_bad_files(user):
    half_flat = np.random.default_rng(0).integers(0, 256, (64, 64)) * (np.arange(64) < 24)
    batch = {
        "broken.jpg": b"no picture",
        f"{MARKUP}.png": photograph(1, 64),
        "flat.png": png(np.zeros((64, 64))),
        "sky.png": png(half_flat),
        "last.png": photograph(2, 64),
    }
    held, page = [], user.page
    user.visit("/pictures")
    user.type({"Size": 48, "Bits": 3, "Source": MARKUP, "Licence": "CC0"})
    page.route("**/api/v1/pictures", lambda route: held.append(route))
    dropped = page.evaluate_handle(
        """batch => {
          const transfer = new DataTransfer();
          for (const [name, bytes] of batch)
            transfer.items.add(new File([Uint8Array.from(atob(bytes), c => c.charCodeAt())], name));
          return transfer;
        }""",
        [[name, b64encode(content).decode()] for name, content in batch.items()],
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    user.sees("5 to go")
    page.wait_for_timeout(300)
    assert len(held) == 2
    page.unroute("**/api/v1/pictures")

    expect(page.locator("#tally")).to_have_text("3 added, 2 refused")
    expect(page.locator(".refused", has_text=re.compile("flat.png.+flat"))).to_have_count(1)
    user.sees("of the picture is uniform", "#queue")
    user.sees("3 pictures", "#library")
    user.audit()
    pictures = user.lab.get("/pictures")["items"]
    assert [(p["size"], p["bits"], p["source"]) for p in pictures] == [(48, 3, MARKUP)] * 3

    user.press("Add a fractal", "Add the fractal")
    user.sees("fractal 0", "#library")
    user.visit("/pictures?limit=3")
    page.get_by_role("link", name="Next").click()
    user.sees("4–4 of 4")
    user.visit(f"/pictures/{user.lab.get('/pictures')['items'][0]['id']}")
    user.sees("Calculated entropy rate")


def test_a_picture_is_credited_cropped_and_deleted(user):
    wide = np.random.default_rng(0).integers(0, 256, (200, 300))
    first, page = user.lab.upload(png(wide), size=64), user.page
    user.visit(f"/pictures/{first}")
    user.type({"Name": MARKUP, "Licence": MARKUP})
    user.press("Save the credit")
    expect(page.locator("h1")).to_have_text(MARKUP)

    def drag(selector, dx, dy):
        page.hover(selector, force=True)
        box = page.locator(selector).bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2 + dx, box["y"] + box["height"] / 2 + dy)
        page.mouse.up()

    drag("#corner", -80, -80)
    drag("#square", -90, 30)
    shows(user, "#preview", f"/pictures/{first}/preview.png", crop="0,30,120", size=64)
    user.type({"Size": 128})
    user.sees("too small for size 128")
    user.audit()
    user.type({"Size": 32})
    page.get_by_role("button", name="Save as a new picture").dblclick()
    user.sees("120 pixels square, from (0, 30)")

    user.press("Delete", "Delete the picture")
    user.arrives("/pictures")
    user.lab.draft(pictures=[first])
    user.visit(f"/pictures/{first}")
    user.press("Delete", "Delete the picture")
    user.sees("is in a study", "#delete")
    user.audit()
    assert user.lab.get("/pictures")["total"] == 1
