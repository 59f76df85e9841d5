"""A researcher at the dashboard."""

import re
import uuid
from base64 import b64decode

import numpy as np
from playwright.sync_api import expect

from tests.browser.audit import WCAG, run_axe
from tests.browser.player import DESKTOP, HURRY, PHONE, decode
from tests.support import eventually
from tests.support.lab import Lab

MARKUP = "<img src=x id=injected>'\"&amp;{{7*7}}</textarea>"
PASSWORD = "a long password"
OURS = ("/lab/pixels/", "?", "data:")
ATTRIBUTES = "(elements, name) => elements.map(element => element.getAttribute(name))"
expect.set_options(timeout=15_000)


def check_access(page):
    # To read imported stylesheets axe would inline them, which the content policy forbids.
    run_axe(page, runOnly=WCAG, preload={"assets": ["media"]})


class User:
    """A researcher who has just taken up an invitation. `lab` is the same person by REST."""

    def __init__(self, site, page, **rights):
        self.page, self.url, self.name, self.faults = page, site.url, uuid.uuid4().hex[:8], []
        link = site.post("/accounts", {"name": self.name, **rights})["link"]
        page.request.post(link, form={"password": PASSWORD}, max_redirects=0)
        token = page.request.post(f"{self.url}/api/v1/tokens", data={}).json()["token"]
        self.lab = Lab(site.http, token)
        page.on("console", self._note)
        page.add_init_script(HURRY)

    def _note(self, message):
        # The browser logs refusals too, and the tests provoke those. No file may be missing.
        refused = re.search(r"status of (401|403|404|409|412|422|424)|DISCONNECTED", message.text)
        if message.type == "error" and (not refused or "/static/" in message.location["url"]):
            self.faults.append(message.text)

    def visit(self, path):
        return self.page.goto(self.url + path)

    def arrives(self, path):
        self.page.wait_for_url(re.compile(f"^{self.url}{path}$"))

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def type(self, values):
        for label, value in values.items():
            self.field(label).fill(str(value))

    def sees(self, text, within="body"):
        expect(self.page.locator(within)).to_contain_text(text, use_inner_text=True)
        # A new page shows its text before its scripts have run.
        self.page.wait_for_load_state("domcontentloaded")

    def fact(self, term):
        return self.page.locator(f"dt:text-is('{term}') + dd")

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=name).click()
        return download.value.path()

    def drop(self, *paths):
        """Drag files or folders from the desktop onto the page."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": data})

    def start_from(self, template, title):
        """Fill in a new study from a template, with every photograph in the library."""
        self.visit("/studies/new")
        self.page.get_by_role("radio", name=template).check()
        self.type({"Title": title})
        self.press("All")

    def audit(self):
        page = self.page
        check_access(page)
        assert not page.locator("#injected").count()
        addresses = [
            address
            for name in ("href", "src", "action")
            for address in page.locator(f"[{name}]").evaluate_all(ATTRIBUTES, name)
        ]
        assert not [a for a in addresses if not a.startswith((self.url, *OURS))]
        page.set_viewport_size(PHONE["viewport"])
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.set_viewport_size(DESKTOP["viewport"])


def shows(user, selector, path, **parameters):
    """Wait until an <img> holds what the API draws."""
    wanted = decode(user.lab.request("GET", path, params=parameters).content)

    def same():
        source = user.page.get_attribute(selector, "src")
        fetched = source.startswith("data:image") and b64decode(source.split(",")[1])
        return fetched and np.array_equal(decode(fetched), wanted)

    eventually(same, 15)
