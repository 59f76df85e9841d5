"""A researcher and their participants, acting through the REST API."""

import base64
import csv
import io
import random
import uuid
from functools import cache

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter1d

from tests.support import eventually

API = "/api/v1"


def png(array):
    Image.fromarray(np.asarray(array, np.uint8)).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


@cache
def _blur(side, sigma):
    """A Gaussian filter as a matrix, which is several times quicker to apply."""
    return gaussian_filter1d(np.eye(side), sigma, axis=0)


def photograph(seed, side=256):
    """A PNG with smooth shading and some grain."""
    rng = np.random.default_rng(seed)
    field = sum(
        _blur(side, s) @ rng.normal(size=(side, side)) @ _blur(side, s).T * s**1.3
        for s in (1, 4, 16)
    )
    return png(255 * (field - field.min()) / np.ptp(field))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def checked(reply):
    assert reply.is_success, f"{reply.status_code}: {reply.text}"
    return reply.json() if reply.content else None


class Lab:
    """`http` is an httpx client for the site, and `token` a researcher's."""

    def __init__(self, http, token):
        self.http, self.token = http, token
        self.url = str(http.base_url).rstrip("/")

    def request(self, method, path, **options):
        headers = bearer(self.token) | options.pop("headers", {})
        return self.http.request(method, API + path, headers=headers, **options)

    def get(self, path, **params):
        return checked(self.request("GET", path, params=params))

    def post(self, path, body=None):
        return checked(self.request("POST", path, json=body))

    def table(self, slug, name):
        reply = self.request("GET", f"/studies/{slug}/{name}.csv")
        assert reply.headers["content-type"].startswith("text/csv"), reply.text
        return list(csv.DictReader(io.StringIO(reply.text)))

    def page(self, path):
        reply = self.http.get(path, headers=bearer(self.token))
        assert reply.is_success, reply.text
        return reply.text

    def upload(self, content=None, name="photo.png", **fields):
        files = {"file": (name, content or photograph(random.getrandbits(32)))}
        return checked(self.request("POST", "/pictures", files=files, data=fields))["id"]

    def levels(self, picture):
        return np.array(self.get(f"/pictures/{picture}/levels")["levels"], np.uint8)

    def draft(self, **protocol):
        """A small study with no onboarding or quality rules, unless asked. Gives its slug."""
        defaults = {
            "slug": uuid.uuid4().hex[:12],
            "title": "A study",
            "trials_per_block": 5,
            "onboarding": False,
            "catch_trials": 0,
            "exclude_cheats": False,
        }
        protocol["pictures"] = protocol.get("pictures") or [self.upload()]
        return self.post("/studies", defaults | protocol)["slug"]

    def study(self, **protocol):
        slug = self.draft(**protocol)
        self.post(f"/studies/{slug}/open")
        return slug

    def apply(self, slug, **fields):
        return self.http.post(f"{API}/studies/{slug}/participants", json={"consent": True} | fields)

    def join(self, slug, **fields):
        return Guest(self.http, **checked(self.apply(slug, **fields)))

    def guest(self, token):
        return Guest(self.http, token)

    def results(self, slug, **params):
        """The results, once they reflect every guess."""

        def current():
            results = self.get(f"/studies/{slug}/results", **params)
            return results["up_to_date"] and results

        return eventually(current)

    def colleague(self, name=None, **rights):
        """Another researcher, who has taken up an invitation."""
        name = name or uuid.uuid4().hex[:8]
        link = self.post("/accounts", {"name": name, **rights})["link"]
        self.http.post(link, data={"password": "a long password"}, follow_redirects=False)
        token = checked(self.http.post(f"{API}/tokens", json={}))["token"]
        self.http.cookies.clear()
        return Lab(self.http, token)


class Guest:
    """A participant. `tile` is kept as the page keeps it."""

    def __init__(self, http, token, withdrawal_link=None, next=None):
        self.http, self.token, self.withdrawal_link = http, token, withdrawal_link
        self.id = int(token.split(".")[0])
        self._state = self.tile = self.bits = None
        if next:
            self._take(next)

    @property
    def state(self):
        return self._state or self.reload()

    @property
    def trial(self):
        return self.state["trial"]

    def reload(self):
        return self._take(checked(self.http.get(f"{API}/play", headers=bearer(self.token))))

    def check(self, passed=True):
        body = {"check": self.state["check"], "attempt": self.state["attempt"], "passed": passed}
        reply = self.http.post(f"{API}/play/checks", json=body, headers=bearer(self.token))
        return self._take(checked(reply))

    def answer(self, question, answer):
        body = {"question": question, "answer": answer}
        return self.http.post(f"{API}/play/answers", json=body, headers=bearer(self.token))

    def unanswered(self):
        reply = self.http.get(f"{API}/play/questions", headers=bearer(self.token))
        return checked(reply)["questions"]

    def send(self, trial, attempt, level, **fields):
        guess = {"trial": trial, "attempt": attempt, "level": level, "elapsed_ms": 900} | fields
        return self.http.post(f"{API}/play/guesses", json=guess, headers=bearer(self.token))

    def guess(self, level, **fields):
        trial = self.trial
        verdict = checked(self.send(trial["number"], len(trial["wrong"]) + 1, int(level), **fields))
        if verdict["correct"] or "truth" in verdict:
            self.tile[trial["y"], trial["x"]] = verdict.get("truth", level)
        self.verdict = verdict
        self._take(verdict["next"])
        return verdict["correct"]

    def solve(self, order=None, **fields):
        """Solve a trial, by default outwards from the left neighbour. Gives the guesses taken."""
        trial = self.trial
        if order is None:
            near = int(self.tile[trial["y"], trial["x"] - 1])
            order = sorted(range(2**self.bits), key=lambda level: abs(level - near))
        untried = (level for level in order if level not in trial["wrong"])
        start = len(trial["wrong"]) + 1
        return next(n for n, level in enumerate(untried, start) if self.guess(level, **fields))

    def finish(self, order=None, **fields):
        counts = []
        while self.state["state"] == "playing":
            counts.append(self.solve(order, **fields))
        return counts

    def _take(self, state):
        if tile := state.get("tile"):
            levels = np.frombuffer(base64.b64decode(tile["levels"]), np.uint8)
            self.tile, self.bits = levels.reshape(tile["size"], -1).copy(), tile["bits"]
        self._state = state
        return state
