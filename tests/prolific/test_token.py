"""Where a token may go, and that it stays nowhere."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pixelguess as pg
from pixelguess.app import FOR_THE_CROWD, create_app
from pixelguess.participants.prolific import actions
from pixelguess.prolific_client import ProlificClient
from pixelguess.settings import Settings
from tests.support.disk import found_in
from tests.support.in_process import in_process
from tests.support.lab import checked
from tests.support.on_prolific import DRAFT, OnProlific, on_one_database
from tests.support.prolific import NOWHERE, TOKEN, pid
from tests.support.service import Service, stop

MANUAL = Path(__file__).parents[2] / "docs/prolific.md"
WRONG = "Wr0ng-token-8c1e55aa"


def test_no_installation_in_a_test_has_prolifics_real_address(tmp_path):
    assert Settings().prolific_url == NOWHERE
    assert Service(tmp_path).environment["PIXELGUESS_PROLIFIC_URL"] == NOWHERE


@pytest.mark.parametrize("url", ["http://a.example", "http://127.0.0.1.example", "https://a@b"])
def test_a_token_cannot_be_set_to_travel_in_the_clear(url):
    with pytest.raises(ValueError, match="prolific_url"):
        Settings(prolific_url=url)


def test_the_participants_process_has_no_route_to_prolific():
    assert [p for p in create_app(only=FOR_THE_CROWD).openapi()["paths"] if "prolific" in p] == []


@pytest.fixture
def viewer(lab):
    return lab.colleague("a-viewer")


@on_one_database
def test_only_an_owner_of_a_study_on_prolific_has_the_tab(viewer, study, new_study, lab):
    lab.request("PUT", f"{study.path}/members/a-viewer", json={"role": "viewer"})
    elsewhere = new_study(recruiter={"kind": "open"}, bonus_per_point=0)
    pages = lab.page(study.path), viewer.page(study.path), lab.page(elsewhere.path)
    assert ['/prolific"' in page for page in pages] == [True, False, False]
    assert "does not recruit on Prolific" in lab.page(f"{elsewhere.path}/prolific")


@on_one_database
def test_a_slow_prolific_is_not_waited_for_by_everyone(study, prolific, monkeypatch):
    monkeypatch.setattr(actions, "_places", threading.Semaphore(1))
    second = []
    prolific.fail("/submissions/", lambda: second.append(study.ask("comparison").status_code))
    study.do("comparison")
    assert (second, study.ask("comparison").status_code) == ([429], 200)


def test_a_real_server_keeps_no_token_and_pays_once_across_a_crash(tmp_path, prolific):
    """It also runs the manual's examples."""
    with Service(tmp_path, prolific_url=prolific.url) as service:
        server, lab = service.serve("--no-worker"), service.lab()
        study, said = OnProlific(lab, prolific, slug="faces"), []
        names = {"client": service.enter_context(pg.Client(lab.url, lab.token))}
        names |= {"getpass": lambda _: TOKEN, "print": said.append}
        before, after, paying = re.findall("```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        exec(before.replace("from getpass import getpass", ""), names)
        [study.there] = prolific.studies
        study.finisher(1)
        exec(after, names)
        prolific.fail("/pay/", 400)
        with pytest.raises(pg.ApiError, match="Nothing was paid"):
            exec(paying, names)
        for _ in range(2):
            exec(paying, names)
        assert prolific.paid == {pid(1): 50}
        assert prolific.submissions[study.there][0]["status"] == "APPROVED"

        study.finisher(2, 3)
        study.batch()
        for how in (400, 403, 500, "garble", "drop"):
            for action, path, body in [
                ("drafts", "/studies/", DRAFT | {"screen_out_reward": 1}),
                ("approvals", "/submissions/", {}),
                ("batches/2/quote", "/bonus-payments/", {}),
            ]:
                prolific.fail(path, how)
                said.append(study.ask(action, **body).text)
        said += [
            study.ask("comparison", token=it).text for it in (WRONG, f"Token {TOKEN}", [TOKEN])
        ]
        assert "Failed for Token …" in str(said)

        with service.database() as database:
            database.exec_driver_sql("UPDATE payment SET rate = 1e30")  # for a traceback
        assert study.ask("batches/2/quote").status_code == 500
        with service.database() as database:
            database.exec_driver_sql("UPDATE payment SET rate = 0.1")

        prolific.fail("/pay/", "hang", after_acting=True)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(study.ask, "batches/2/payment", total="0.42")
            assert prolific.hanging.wait(30)
            stop(server, patience=0)
        assert found_in(tmp_path, TOKEN, WRONG, study.there) == [study.there]

        # Starting again in this process saves seconds.
        lab = service.enter_context(in_process(tmp_path / "data", None, prolific_url=prolific.url))
        again = ProlificClient(lambda *at, **how: checked(lab.request(*at, **how)), "faces", TOKEN)
        with pytest.raises(AssertionError, match=r"409.*will not be sent again"):
            again.pay(2, total=0.42)
        assert again.settle(2, paid=True)["outcome"] == "paid"
        assert prolific.paid == {pid(1): 50, pid(2): 30}

        said += [lab.get(f"{study.path}/events"), lab.page(f"{study.path}/prolific")]
        assert "asked Prolific to pay" in str(said)
        assert "Traceback" in service.log.read_text()
        assert [token for token in (TOKEN, WRONG) if token in str(said)] == []
