"""A file that is sent either as the request's body or as a form's `file`."""

from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from pixelguess.errors import Invalid

_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_FORMS = {"application/octet-stream": {"schema": _FILE}, "multipart/form-data": {"schema": _FORM}}
FILE_IN_SCHEMA = {"requestBody": {"required": True, "content": _FORMS}}


async def _sent_file(request: Request) -> bytes:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return await request.body()
    async with request.form() as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise Invalid.about("file", "Send the file as `file`, or as the request's body.")
        return await file.read()


SentFile = Annotated[bytes, Depends(_sent_file)]
