"""The web application: every feature's routes and pages, put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version

from asgi_cross_origin_protection import CrossOriginProtection
from fastapi import APIRouter, FastAPI
from fastapi.routing import iter_route_contexts
from starlette.types import ASGIApp

from pixelguess.database import wal
from pixelguess.database.engine import POOL_SIZE, connect
from pixelguess.play.error_pages import answer_participants
from pixelguess.play.service import PlayService
from pixelguess.play.shortcut import Shortcut
from pixelguess.settings import Settings
from pixelguess.web.front import Front
from pixelguess.web.rates import Rates
from pixelguess.web.read_log import ReadLog
from pixelguess.web.refusals import API, PROBLEMS, answer_errors
from pixelguess.web.relay import Relay

# Modules with a `router`. Routes are tried in order, so the participants' come first.
ROUTES = (
    "play.routes",
    "pictures.routes",
    "pictures.version_routes",
    "studies.routes",
    "studies.tag_routes",
    "studies.region_routes",
    "planning.design_routes",
    "planning.rehearsal_routes",
    "planning.job_routes",
    "results.routes",
    "models.routes",
    "participants.routes",
    "participants.payment_routes",
    "participants.invitation_routes",
    "reports.observer_routes",
    "participants.prolific.routes",
    "planning.plan_routes",
    "exports.recruiter_ids",
    "exports.routes",
    "reports.routes",
    "reports.debrief_routes",
    "picture_stats.routes",
    "picture_stats.measure_routes",
    "figures.study_routes",
    "figures.contrast_routes",
    "figures.analysis_routes",
    "accounts.routes",
    "readiness.routes",
    "readiness.echo",
)
PAGES = (
    "play.pages",
    "web.site",
    "accounts.pages",
    "pictures.pages",
    "studies.pages",
    "results.pages",
    "models.pages",
    "participants.pages",
    "participants.kiosk_pages",
    "reports.observer_pages",
    "participants.prolific.pages",
    "reports.live",
    "reports.pages",
    "reports.public",
    "picture_stats.pages",
    "monitoring",
)
# What a web process answers for itself. It relays the rest to the dashboard process.
FOR_THE_CROWD = ("play.", "web.site", "monitoring", "readiness.echo")
GUIDE = """
Make a token on your account page, or with `pixelguess token create`. Then:

1. `POST /pictures` for each photograph.
2. `POST /studies`, and `POST /studies/{slug}/open`. The reply has the participants' `link`.
3. `GET /studies/{slug}/results`, which reflect every guess once `up_to_date` is true.
4. `GET /studies/{slug}/trials.csv`, or `archive.zip` for everything.

To try it without people, `POST /studies/{slug}/rehearsals` and ask for `results?simulated=true`.
"""
LARGEST_BODY = 1_000_000
CROWD_CONNECTIONS, WRITER_CONNECTIONS = 4, 4


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    state = app.state
    state.engine = connect(state.settings)
    state.play, state.rates = PlayService(state.engine), Rates()
    # Participants have connections of their own, so that no researcher can keep them waiting.
    state.crowd_slots = asyncio.Semaphore(CROWD_CONNECTIONS)
    state.researcher_slots = asyncio.Semaphore(POOL_SIZE - CROWD_CONNECTIONS - WRITER_CONNECTIONS)
    state.read_log = ReadLog(state.engine)
    with wal.kept_empty(state.engine):
        yield
        await state.play.close()
    state.engine.dispose()


class _Application(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        stack = Shortcut(super().build_middleware_stack(), self)
        return Front(stack, self.state.settings.root_path)


def create_app(settings: Settings | None = None, only: tuple[str, ...] = ("",)) -> FastAPI:
    """With `only` the routers of the modules whose names begin in one of these ways."""
    settings = settings or Settings()
    app = _Application(
        title="pixelguess",
        version=version("pixelguess"),
        description=GUIDE,
        openapi_url="/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=LARGEST_BODY,
        lifespan=_lifespan,
    )
    app.state.settings = settings
    app.add_middleware(CrossOriginProtection)
    answer_errors(app)
    answer_participants(app)
    for router in _routers(ROUTES, only):
        app.include_router(router, prefix=API, responses=PROBLEMS)
    for router in _routers(PAGES, only):
        app.include_router(router, include_in_schema=False)
    return app


def _routers(modules: tuple[str, ...], only: tuple[str, ...]) -> list[APIRouter]:
    return [import_module(f"pixelguess.{name}").router for name in modules if name.startswith(only)]


def create_crowd_app(dashboard_port: int, settings: Settings | None = None) -> ASGIApp:
    app = create_app(settings, FOR_THE_CROWD)
    own = [
        (method, route.path)
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
        if route.path and route.path != app.openapi_url
    ]
    return Relay(app, own, app.state.settings.root_path, dashboard_port)
