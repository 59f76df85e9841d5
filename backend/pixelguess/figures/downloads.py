"""Drawings as files. Each is kept by what it shows, so it is never stale and never drawn twice."""

import hashlib
import threading
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache, cached
from fastapi import Request, Response
from pydantic_core import to_json

from pixelguess.figures.declaring import Declared
from pixelguess.figures.style import Format
from pixelguess.web.etags import UNCHANGED, tagged

MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
FILES: dict[int | str, dict[str, Any]] = {
    200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}},
    304: UNCHANGED,
}
CACHED_BYTES = 32_000_000


def _fingerprint(draw: Callable[..., bytes], *shown: object) -> object:
    content = to_json(shown, fallback=lambda array: hashlib.sha256(array).hexdigest())
    return draw, hashlib.sha256(content).digest()


@cached(LRUCache(CACHED_BYTES, len), key=_fingerprint, condition=threading.Condition())
def _drawn(draw: Callable[..., bytes], *shown: object) -> bytes:
    return draw(*shown)


def serve(request: Request, name: str, format: Format, figure: Declared, of: object) -> Response:
    return download(request, name, format, figure.file, figure.shows(of), format)


def download(
    request: Request, name: str, format: Format, draw: Callable[..., bytes], *shown: object
) -> Response:
    response = tagged(request, _drawn(draw, *shown), MEDIA_TYPES[format])
    # Opened in a tab, an SVG would lose its styles to the site's content policy.
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.{format}"'
    return response
