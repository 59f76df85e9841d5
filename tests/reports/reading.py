"""A study's pages and maps, read without a browser."""

import io
import re

import numpy as np
from PIL import Image, ImageColor

from pixelguess.figures import hard_places
from tests.support.lab import bearer

COLOURS = [ImageColor.getrgb(colour) for _, _, colour, _ in hard_places.GUESSES.marks]


def fetch(lab, slug, path, **params):
    reply = lab.request("GET", f"/studies/{slug}/{path}", params=params)
    assert reply.status_code == 200, reply.text
    return reply


def dots(lab, slug, picture, **params):
    """The kind of mark, from 0, in the middle of each pixel of a 32-pixel picture that has one."""
    png = fetch(lab, slug, f"pictures/{picture}/hard.png", **params).content
    middles = np.array(Image.open(io.BytesIO(png)))[12:768:24, 12:768:24]
    return {
        tuple(place): mark
        for mark, colour in enumerate(COLOURS)
        for place in np.argwhere((middles == colour).all(axis=-1)).tolist()
    }


def page_of(lab, path):
    reply = lab.http.get(f"/studies/{path}", headers=bearer(lab.token))
    assert reply.status_code == 200
    return reply.text


def rows_of(page, table):
    """The text of each cell, in the rows that hold numbers."""
    html = page.split(f'id="{table}"')[1].split("</table>")[0]
    rows = (re.findall(r"<t[hd][ >].*?</t[hd]>", r, re.S) for r in html.split("<tr") if "<td" in r)
    return [[" ".join(re.sub("<.*?>", "", cell).split()) for cell in row] for row in rows]
