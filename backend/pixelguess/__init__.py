"""Measure how predictable pictures are. Importing this starts no server and opens no database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pixelguess.client import ApiError as ApiError
    from pixelguess.client import Client as Client
    from pixelguess.pictures.preparing import prepare as prepare
    from pixelguess.replay.benchmark import benchmark as benchmark
    from pixelguess.replay.pooling import pool as pool
    from pixelguess.replay.trials import tiles as tiles
    from pixelguess.science.bounds.shannon import bounds as bounds
    from pixelguess.science.predictors.estimates import from_estimate as from_estimate
    from pixelguess.science.predictors.models import batched as batched
    from pixelguess.science.predictors.rate import entropy_rate_bound as entropy_rate_bound
    from pixelguess.science.predictors.scoring import score as score
    from pixelguess.science.scenes.statistics import scene_statistics as scene_statistics
    from pixelguess.science.spatial.ise import spatial_entropy as spatial_entropy
    from pixelguess.science.spatial.mutual import (
        spatial_mutual_information as spatial_mutual_information,
    )

# Each name is imported on first use, which keeps the command line quick.
_HOMES = {
    "ApiError": "client",
    "Client": "client",
    "batched": "science.predictors.models",
    "benchmark": "replay.benchmark",
    "bounds": "science.bounds.shannon",
    "entropy_rate_bound": "science.predictors.rate",
    "from_estimate": "science.predictors.estimates",
    "pool": "replay.pooling",
    "prepare": "pictures.preparing",
    "scene_statistics": "science.scenes.statistics",
    "score": "science.predictors.scoring",
    "spatial_entropy": "science.spatial.ise",
    "spatial_mutual_information": "science.spatial.mutual",
    "tiles": "replay.trials",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pixelguess' has no attribute {name!r}")
    return getattr(import_module(f"pixelguess.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
