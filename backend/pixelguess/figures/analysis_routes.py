"""The REST route for an analysis's figures."""

from fastapi import APIRouter, Request, Response

from pixelguess.errors import Conflict, NotFound
from pixelguess.figures.downloads import FILES, Format, download
from pixelguess.picture_stats import stored_analyses
from pixelguess.picture_stats.routes import OwnedAnalysis

router = APIRouter(prefix="/analyses", tags=["figures"])


@router.get("/{analysis_id}/figures/{name}.{format}", response_class=Response, responses=FILES)
def get_analysis_figure(
    request: Request, analysis: OwnedAnalysis, name: str, format: Format
) -> Response:
    """One of the analysis's `figures`, at a journal's page width. PNG is at 300 dpi."""
    from pixelguess.figures.analysis_catalogue import FIGURES

    if not (result := stored_analyses.result_of(analysis)):
        raise Conflict(f"Analysis {analysis.id} has no result, and so no figures.")
    if name not in result.figures:
        raise NotFound(f"This analysis has no such figure. It has: {', '.join(result.figures)}.")
    draw = FIGURES[type(result)][name]
    return download(request, f"analysis-{analysis.id}-{name}", format, draw, result)
