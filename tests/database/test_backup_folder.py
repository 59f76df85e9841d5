"""Nightly backups, their expiry, and withdrawals across a restore."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import inspect

from pixelguess.database import backup_folder
from pixelguess.database.backup import back_up, restore
from pixelguess.database.backup_folder import dated, tend
from pixelguess.database.engine import connect
from pixelguess.errors import Invalid
from pixelguess.play.erasures import repeated_from
from pixelguess.settings import Settings
from tests.support.disk import found_in
from tests.support.in_process import in_process
from tests.support.lab import Lab

START = datetime(2026, 3, 27, 14, 30, 0, 500, tzinfo=UTC)


@settings(max_examples=20)
@given(days=st.integers(1, 4), pauses=st.lists(st.integers(1, 3000), max_size=30))
def test_each_night_has_one_backup_and_none_outstays_its_time(tmp_path_factory, days, pauses):
    folder, now, made = tmp_path_factory.mktemp("backups"), START, {}
    with patch.object(backup_folder, "back_up", lambda _, path: path.touch()):
        for minutes in [0, *pauses]:
            now += timedelta(minutes=minutes)
            night = (now - timedelta(hours=3)).date()
            path = tend(None, folder, days, now)
            assert bool(path) == (night not in made)
            made.setdefault(night, (now, path))
            assert tend(None, folder, days, now) is None
            young = {path for at, path in made.values() if now - at < timedelta(days=days)}
            assert set(folder.iterdir()) == young


def test_while_backups_fail_the_last_one_stays_and_so_do_other_files(tmp_path, caplog):
    engine, folder = connect(Settings(data_dir=tmp_path, database_url=None)), tmp_path / "backups"
    folder.mkdir()
    old, last = (dated(folder, START - timedelta(days=age)) for age in (31, 30))
    others = {folder / name for name in ("pixelguess.db", "mine.db", f"{old.name}.keep")}
    for path in (old, last, *others):
        path.touch()
    cut_off = folder / f"{dated(folder, START - timedelta(days=2)).name}.k2_x.partial"
    (cut_off / "partial").mkdir(parents=True)
    assert tend(engine, folder, 7, START) is None
    assert "no pixelguess database" in caplog.text
    with patch.object(backup_folder, "SPARE_BYTES", 10**18):
        assert tend(engine, folder, 7, START) is None
    assert "less than 1 GB" in caplog.text
    assert set(folder.iterdir()) == {last, *others}
    engine.dispose()


def test_whoever_has_withdrawn_since_stays_out_of_a_restored_backup(tmp_path):
    earlier, later, foreign = (tmp_path / f"{name}.db" for name in ("earlier", "later", "foreign"))
    with in_process(tmp_path / "first", None) as lab:
        slug = lab.study(recruiter={"kind": "prolific"})
        _, left, asked = (lab.join(slug, external_id=id) for id in ("stays1", "left22", "asked3"))
        back_up(lab.engine, earlier)
        lab.http.post(left.withdrawal_link)
        lab.request("DELETE", f"/studies/{slug}/participants/{asked.id}")
        lab.http.post(lab.join(slug, external_id="late44").withdrawal_link)
        lab.post(f"/studies/{slug}/close")
        assert lab.request("DELETE", f"/studies/{slug}").is_success
        back_up(lab.engine, later)
    with in_process(tmp_path / "other", None) as other:
        other.study()
        back_up(other.engine, foreign)
    engine = connect(Settings(data_dir=tmp_path / "second", database_url=None))
    with pytest.raises(Invalid, match="not a later backup of the same installation"):
        restore(engine, earlier, repeated_from(foreign))
    assert inspect(engine).get_table_names() == []
    assert restore(engine, earlier, repeated_from(later))["withdrawn_again"] == 2
    engine.dispose()
    assert found_in(tmp_path / "second", "stays1", "left22", "asked3") == ["stays1"]
    with in_process(tmp_path / "second", None) as lab:
        assert lab.apply(slug, external_id="left22").json()["cause"] == "withdrew"


def test_whoever_joined_and_withdrew_after_a_backup_cannot_join_once_it_is_restored(tmp_path):
    earlier, later = tmp_path / "earlier.db", tmp_path / "later.db"
    with in_process(tmp_path / "first", None) as lab:
        slug = lab.study(recruiter={"kind": "prolific"})
        back_up(lab.engine, earlier)
        lab.http.post(lab.join(slug, external_id="late44").withdrawal_link)
        back_up(lab.engine, later)
        token = lab.token
    engine = connect(Settings(data_dir=tmp_path / "second", database_url=None))
    with pytest.raises(Invalid, match="does not carry on"):
        restore(engine, later, repeated_from(earlier))
    restore(engine, earlier, repeated_from(later))
    engine.dispose()
    with in_process(tmp_path / "second", None) as lab:
        assert lab.apply(slug, external_id="late44").json()["cause"] == "withdrew"
        assert Lab(lab.http, token).get(f"/studies/{slug}/progress")["withdrawn"] == 1


def test_a_backup_into_a_folder_that_is_missing_says_so(sqlite_lab, tmp_path):
    with pytest.raises(Invalid, match=r"no folder .*nowhere"):
        back_up(sqlite_lab.engine, tmp_path / "nowhere" / "study.db")
