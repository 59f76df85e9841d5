from tests.reports.conftest import known, play

__all__ = ["known", "play"]
