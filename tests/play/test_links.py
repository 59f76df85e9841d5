"""Any link that plainly holds one good id opens, and no other link passes for one that does."""

import json
import re
from urllib.parse import quote, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelguess.errors import Invalid
from pixelguess.play.links import Link, TwoIds
from pixelguess.studies.recruiting import Recruiter
from pixelguess.studies.texts import DEFAULTS

PROLIFIC = Recruiter(kind="prolific")
UNFILLED = "{{%PROLIFIC_PID%}}"
MANGLED = [
    "demo/?PROLIFIC_PID=5fA",
    "/DEMO.?prolific_pid=5fA",
    "demo%20?%20PROLIFIC_PID%20=%205fA%20",
    "demo?PROLIFIC_PID=5fA+",
    "demo?PROLIFIC_PID=5fA).",
    "demo?PROLIFIC_PID=5fA/",
    "demo?PROLIFIC_PID=%225fA%22",
    "demo?PROLIFIC_PID=%E2%80%9C5fA%E2%80%9D",
    "demo?PROLIFIC_PID=5fA%3E%E2%80%8B%C2%A0%0D%0A",
    "demo?STUDY_ID=1&amp;PROLIFIC_PID=5fA&amp;SESSION_ID=2",
    "demo?STUDY_ID=1&amp;amp;PROLIFIC_PID=5fA",
    "demo?STUDY_ID=1&amp%3BPROLIFIC_PID=5fA",
    "demo?utm=mail?PROLIFIC_PID=5fA?utm=mail",
    "demo??PROLIFIC_PID=5fA&&flag",
    "demo&PROLIFIC_PID=5fA&STUDY_ID=1",
    "demo%3FPROLIFIC_PID%3D5fA%26STUDY_ID%3D1",
    "demo%253FPROLIFIC_PID%253D5fA",
    "demo?STUDY_ID%3D1%26PROLIFIC_PID%3D5fA",
    "demo?PROLIFIC_PID=5fA%26STUDY_ID%3D1",
    "demo?PROLIFIC%5FPID=5fA%2520",
    "demo?PROLIFIC_PID=5fA&PROLIFIC_PID=5FA",
    "demo?PROLIFIC_PID=PROLIFIC_PID=5fA",
    "demo?PROLIFIC_PID=&PROLIFIC_PID=5fA",
    f"demo?PROLIFIC_PID={UNFILLED}?PROLIFIC_PID=5fA",
    f"demo?PROLIFIC_PID=5fA&PROLIFIC_PID={quote(UNFILLED)}",
    "demo?PROLIFIC_PID=5fA&back=https%3A%2F%2Fa.example%3FPROLIFIC_PID%3Dother",
]


def read(ending):
    path, _, query = ending.partition("?")
    return Link.read(unquote(path), query)


def config_of(reply):
    return json.loads(re.search(r'id="config">(.*?)</script>', reply.text)[1])


def test_mangled_links_open_for_their_id(lab):
    slug = lab.study(recruiter={"kind": "prolific"})
    for ending in MANGLED:
        reply = lab.http.get("/s/" + ending.replace("demo", slug).replace("DEMO", slug.upper()))
        assert (reply.status_code, config_of(reply)["external_id"]) == (200, "5fA"), ending
    for start in ("/S/", "//s/", "///S//"):
        link = lab.http.base_url.copy_with(raw_path=f"{start}{slug}?PROLIFIC_PID=5fA".encode())
        assert lab.http.head(link).status_code == 200, start


@pytest.mark.parametrize(
    "value",
    [
        UNFILLED,
        "{{%SESSION_ID%}}",
        "[ID]",
        '"[ID]"',
        "{{participantId}}",
        "<id>",
        "%SURVEY_CODE%",
        f"P{UNFILLED}",
        "R%26D",
        "a+b",
        "",
        "null.",
        "5f…",
        "%" + "25" * 5000,
        "&back=a.example%3FPROLIFIC_PID%3Dother",
    ],
    ids=lambda value: value[:20],
)
def test_what_many_people_could_share_is_never_taken_for_an_id(value):
    with pytest.raises(Invalid):
        read(f"demo?PROLIFIC_PID={value}").external_id(PROLIFIC)


@pytest.mark.parametrize("joint", ["&", "?", "&amp;", "%26"])
def test_two_different_ids_are_nobody(joint):
    with pytest.raises(TwoIds):
        read(f"demo?PROLIFIC_PID=1a{joint}prolific_pid=2b").external_id(PROLIFIC)


@given(st.from_regex(r"[0-9]([\w.@+:-]{0,20}[\w@+-])?", fullmatch=True), st.integers(1, 3))
def test_a_good_id_comes_through_unchanged(id, encodings):
    query = f"PROLIFIC_PID={quote(id)}&STUDY_ID=1"
    for _ in range(encodings - 1):
        query = quote(query)
    assert read(f"demo?{query}").external_id(PROLIFIC) == id


def test_mangled_withdrawal_links_work(lab):
    link = lab.join(slug := lab.study()).withdrawal_link
    token = link.rpartition("/")[2]
    endings = [f"withdraw/{token}{tail}" for tail in ("/", ".", "%20", ")?utm=mail", "&utm=mail")]
    endings += [f"/Withdraw//{token.upper()}", f"withdraw/{token[:20]}%20{token[20:]}"]
    for ending in endings:
        assert DEFAULTS["withdraw_button"] in lab.http.get(f"/s/{slug.upper()}/{ending}").text
    forged = link[:-1] + "01"[link.endswith("0")]
    assert [lab.http.post(wrong).status_code for wrong in (link[:-1], forged)] == [404, 404]
    for _ in range(2):
        assert DEFAULTS["withdrawn_title"] in lab.http.post(f"{link}/").text
    assert lab.get(f"/studies/{slug}/progress")["withdrawn"] == 1


def test_participants_never_see_a_researchers_error_page(lab):
    slug = lab.study()
    paths = [
        "/s",
        "/s/",
        "/S/nothing",
        "/s/%00",
        "/s/a%0Ab",
        f"/s/{slug}/more",
        f"/s/{slug}/withdraw",
    ]
    for method in ("GET", "POST", "PUT"):
        for path in [*paths, f"/s/{slug}?preview=%00", "/s/" + "a" * 500]:
            reply = lab.http.request(method, path)
            assert reply.status_code in (404, 405), (method, path)
            assert "static/task/page.css" in reply.text
