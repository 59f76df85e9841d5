"""A lab's computer, at which observers take turns.

The present observer's key is in a cookie and never in the address, so the browser's history cannot
lead the next one to their run.
"""

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from pixelguess.web.dependencies import site_url

COOKIE = "pixelguess_observer"


def seat(request: Request, slug: str, key: str) -> Response:
    root = request.app.state.settings.root_path
    response = RedirectResponse(f"{root}/s/{slug}?kiosk=on", 303)
    secure = site_url(request).startswith("https:")
    response.set_cookie(COOKIE, key, path=f"{root}/s/", httponly=True, secure=secure)
    return response


def vacate(request: Request, slug: str) -> Response:
    """It leads to the experimenter's page, which asks for their password."""
    root = request.app.state.settings.root_path
    response = RedirectResponse(f"{root}/studies/{slug}/kiosk", 303)
    response.delete_cookie(COOKIE, path=f"{root}/s/")
    return response
