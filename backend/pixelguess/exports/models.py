"""An archive's files for uploaded models. A study that has no such model has none."""

from collections.abc import Iterable, Iterator, Mapping

from pydantic_core import to_json
from sqlmodel import Session

from pixelguess.database.tables import Study
from pixelguess.models import uploads
from pixelguess.models.loading import stored_ranking
from pixelguess.results.result_schema import Summary

MODELS, RANKING = "models/models.json", "models/ranking.json"


def plays_path(model: int) -> str:
    return f"models/{model}.jsonl"


def model_files(
    session: Session, study: Study, summaries: Mapping[str, Summary]
) -> Iterator[tuple[str, Iterable[str | bytes]]]:
    if not (models := uploads.models_of(session, study.id)):
        return
    yield MODELS, [to_json([{"id": model.id, "name": model.name} for model in models], indent=2)]
    for model in models:
        plays = uploads.plays_of(session, model.id)
        yield plays_path(model.id), (play.model_dump_json() + "\n" for play in plays)
    ranked = {
        kind: stored_ranking(session, study, kind == "simulated", summary).conditions
        for kind, summary in summaries.items()
    }
    yield RANKING, [to_json(ranked)]
