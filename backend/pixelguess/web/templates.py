"""Server-rendered pages."""

from functools import cache
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel

from pixelguess.games import BOARDS, MOVES
from pixelguess.science.predictors import PREDICTORS, REFERENCE
from pixelguess.settings import RESOURCES

environment = Environment(
    loader=FileSystemLoader(RESOURCES / "frontend" / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
environment.filters["thousands"] = "{:,}".format
environment.globals.update(BOARDS=BOARDS, MOVES=MOVES, PREDICTORS=PREDICTORS, REFERENCE=REFERENCE)


@cache
def fields_of(model: type[BaseModel]) -> dict[str, dict[str, Any]]:
    """Each field's JSON schema, so that a form has the help, limits and defaults of the API."""
    schema = model.model_json_schema()
    return {
        name: {
            **field,
            **field.get("anyOf", [{}])[0],
            "required": name in schema.get("required", [])
            or field.get("default") not in (None, ""),
        }
        for name, field in schema["properties"].items()
    }


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    account = getattr(request.state, "account", None)
    page = environment.get_template(template).render(
        request=request,
        root=request.app.state.settings.root_path,
        account=account,
        **context,
    )
    # Otherwise Back would show it to whoever has the computer after they sign out.
    return HTMLResponse(page, status, {"Cache-Control": "no-store"} if account else None)
