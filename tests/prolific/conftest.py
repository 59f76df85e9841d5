import pytest

from tests.support.on_prolific import OnProlific


@pytest.fixture
def new_study(lab, prolific):
    """Makes studies in a lab whose Prolific is the stand-in."""
    state = lab.http.app.state
    there = {"prolific_url": prolific.url, "public_url": "https://pixels.example"}
    before, state.settings = state.settings, state.settings.model_copy(update=there)
    yield lambda **protocol: OnProlific(lab, prolific, **protocol)
    state.settings = before


@pytest.fixture
def study(new_study):
    return new_study().drafted()
