import pytest


@pytest.fixture
def own(new_lab):
    with new_lab() as lab:
        lab.http.follow_redirects = False
        yield lab
