from tests.support.jobs import work

__all__ = ["work"]
