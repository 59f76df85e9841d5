"""Scripts, styles and icons, served as they are written but for the scripts' type annotations."""

import mimetypes
import os
import re
from functools import cache
from pathlib import Path

from fastapi import Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from pixelguess.settings import RESOURCES

_FOLDER = (RESOURCES / "frontend" / "static").resolve()
_JSDOC = re.compile(rb"/\*\*.*?\*/", re.DOTALL)
# Windows's registry often calls these plain text, and a browser then refuses to use them.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")


class _Files(StaticFiles):
    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        reply, file = super().file_response(full_path, stat_result, scope), Path(full_path)
        if reply.status_code != 200 or file.suffix != ".js" or _FOLDER not in file.parents:
            return reply
        etag = reply.headers["etag"]
        return Response(_without_jsdoc(file, etag), 200, {"etag": etag}, reply.media_type)


@cache
def _without_jsdoc(file: Path, _etag: str) -> bytes:
    """It is over a quarter of what a participant would load. Lines keep their numbers."""
    return _JSDOC.sub(lambda found: b"\n" * found[0].count(b"\n"), file.read_bytes())


files = _Files(directory=_FOLDER, packages=[("fastapi_swagger", "resources")])
