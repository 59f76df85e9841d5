"""The REST route for an analysis's figures."""

from fastapi import APIRouter, Request, Response

from pixelguess.errors import Conflict, NotFound
from pixelguess.figures.analysis import FIGURES
from pixelguess.figures.downloads import FILES, serve
from pixelguess.figures.style import Format
from pixelguess.picture_stats import stored_analyses
from pixelguess.picture_stats.routes import OwnedAnalysis
from pixelguess.web.templates import environment

router = APIRouter(prefix="/analyses", tags=["figures"])
environment.globals["analysis_figures"] = FIGURES


@router.get("/{analysis_id}/figures/{name}.{format}", response_class=Response, responses=FILES)
def get_analysis_figure(
    request: Request, analysis: OwnedAnalysis, name: str, format: Format
) -> Response:
    """One of the analysis's `figures`, at a journal's page width. PNG is at 300 dpi."""
    if not (result := stored_analyses.result_of(analysis)):
        raise Conflict(f"Analysis {analysis.id} has no result, and so no figures.")
    if name not in FIGURES or not FIGURES[name].applies(result):
        raise NotFound(f"This analysis has no such figure. It has: {', '.join(result.figures)}.")
    return serve(request, f"analysis-{analysis.id}-{name}", format, FIGURES[name], result)
