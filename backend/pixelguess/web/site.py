"""Static files, the API's documentation and the health check."""

from fastapi import APIRouter, Request, Response

from pixelguess.database.room import check_room
from pixelguess.errors import Busy
from pixelguess.web import static
from pixelguess.web.dependencies import PUBLIC, in_transaction
from pixelguess.web.templates import render

router = APIRouter(dependencies=PUBLIC)


@router.get("/static/{path:path}")
async def static_file(request: Request, path: str) -> Response:
    return await static.files.get_response(path, request.scope)


@router.get("/docs")
async def api_docs(request: Request) -> Response:
    return render(request, "api.html")


@router.get("/healthz")
async def health(request: Request) -> dict[str, str]:
    await in_transaction(request, check_room)
    if request.app.state.play.refusing:
        raise Busy("Guesses cannot be stored at present. The server's log has the cause.")
    return {"status": "ready"}
