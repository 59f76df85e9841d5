"""The REST route for a study's report."""

from fastapi import APIRouter, Request, Response

from pixelguess.reports.report import compile_report
from pixelguess.reports.report_schema import Report
from pixelguess.studies.access import ViewedStudy
from pixelguess.web.dependencies import Database, Simulated
from pixelguess.web.etags import UNCHANGED, tagged

router = APIRouter(prefix="/studies/{slug}", tags=["reports"], responses={304: UNCHANGED})


@router.get("/report", response_model=Report)
def get_report(
    request: Request, session: Database, study: ViewedStudy, simulated: Simulated = False
) -> Response:
    """The results, with the answer in a sentence, a methods section, captions and Table 1."""
    report = compile_report(session, study, simulated)
    return tagged(request, report.model_dump_json().encode())
