"""Players who note down all that the server sent them, and a client for an in-process lab."""

import base64
import io

import numpy as np
from fastapi.testclient import TestClient

import pixelguess as pg
from tests.support.lab import API, bearer


def play(lab, slug, trials=10**9, sent=None):
    """After so many `trials` they leave, on a miss if they can. Gives the guest.

    `sent` gets what was on screen and what was answered, by participant and trial.
    """
    guest, sent = lab.join(slug), {} if sent is None else sent
    while guest.reload()["state"] == "playing":
        trial, tile = guest.trial, guest.state["tile"]
        seen = sent[guest.id, trial["number"]] = {
            "tile": guest.tile.copy(),
            "place": (trial["y"], trial["x"], tile["bits"]),
            "candidates": base64.b64decode(tile.get("candidates", {}).get("greys", "")),
        }
        count, leaving = 2 ** tile["bits"], trial["number"] > trials
        order = np.argsort(abs(np.arange(count) - guest.tile[trial["y"], trial["x"] - 1])).tolist()
        if tile["move"] == "bet" and not leaving:
            seen["stakes"] = stakes = [4096 // (2 * count)] * count
            stakes[order[0]] += 2048
            guest.guess(order[0], stakes=stakes)
        elif not leaving:
            seen["guesses"] = order[: guest.solve(order)]
        elif tile["move"] == "bet" or not guest.guess(order[-1]):
            seen["misses"] = [] if tile["move"] == "bet" else order[-1:]
            break
    return guest


def archive_of(lab, slug):
    return io.BytesIO(lab.request("GET", f"/studies/{slug}/archive.zip").content)


def client_of(lab):
    client = pg.Client(lab.url, lab.token)
    client.close()
    client._http = TestClient(lab.http.app, lab.url + API, headers=bearer(lab.token))
    return client


def left(tile, visible, y, x, bits):
    return 2.0 ** -np.abs(np.arange(2**bits) - tile[y, x - 1])


def even(tile, visible, y, x, bits):
    return np.ones(2**bits)
