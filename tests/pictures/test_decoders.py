"""Decoding outside the serving process, and originals stored in parts."""

import gc
import io
import itertools
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest
import tifffile
from sqlalchemy import event, text
from sqlalchemy.exc import OperationalError

import pixelguess as pg
from pixelguess import processes
from pixelguess.database.engine import connect, exclusive, transaction
from pixelguess.database.migrate import upgrade
from pixelguess.database.tables import LooseFile
from pixelguess.errors import Busy
from pixelguess.pictures import library, originals
from pixelguess.pictures.decoding import sources
from pixelguess.settings import Settings
from tests.pictures.tasks import crash, own_id
from tests.support import eventually
from tests.support.jobs import attempt, due, skip_waits, work
from tests.support.lab import photograph


def tiff_of_three_parts(seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (1100, 1100), np.uint8)
    tifffile.imwrite(file := io.BytesIO(), pixels)
    return file.getvalue()


def parts(lab):
    work(lab.engine, LooseFile)
    with lab.engine.connect() as connection:
        return connection.scalar(text("SELECT count(*) FROM filepart"))


def test_nothing_is_decoded_here_and_a_crash_spoils_one_upload_only(sqlite_lab, monkeypatch):
    lab = sqlite_lab
    monkeypatch.setattr(sources, "decode", None)
    with monkeypatch.context() as patch:
        patch.setattr(library, "prepare_picture", crash)
        reply = lab.request("POST", "/pictures", files={"file": ("bad.tif", photograph(1))})
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith("bad.tif: the decoder crashed")
    path = f"/pictures/{lab.upload()}"
    assert lab.post(f"{path}/versions", {"size": 40})["size"] == 40
    assert all(lab.request("GET", f"{path}/{v}.png").is_success for v in ("overview", "preview"))


def test_a_decoded_tiff_is_let_go_without_the_garbage_collector():
    content = tiff_of_three_parts(3)
    holders = sys.getrefcount(content)
    gc.disable()
    try:
        pg.prepare(content)
        assert sys.getrefcount(content) == holders
    finally:
        gc.enable()


def test_a_child_ends_when_it_is_idle_or_has_done_enough(monkeypatch):
    monkeypatch.setattr(processes, "MOST_TASKS", 2)
    child = processes.Child(niceness=0, idle_seconds=0.5)
    first, second, third = (child.do(own_id, print, list) for _ in range(3))
    assert first == second != third
    assert not psutil.pid_exists(first)
    eventually(lambda: not psutil.pid_exists(third))


def test_waiting_uploads_hold_no_connection_and_keep_no_colleague_waiting(sqlite_lab, monkeypatch):
    lab, colleague, go_on = sqlite_lab, sqlite_lab.colleague(), threading.Event()
    decoded, at_work, content = library.decoded, [], photograph(5, 32)

    def held_up(function, parts, name):
        if name == "slow":
            at_work.append(name)
            assert go_on.wait(30)
        return decoded(function, parts, name)

    monkeypatch.setattr(library, "decoded", held_up)
    with ThreadPoolExecutor(12) as pool:  # more than researchers have connections
        waiting = [pool.submit(lab.upload, content, "slow", size=32) for _ in range(12)]
        try:
            eventually(lambda: at_work)
            assert colleague.get(f"/pictures/{colleague.upload()}")["size"] == 128
            eventually(lambda: lab.engine.pool.checkedout() == 0)
            assert at_work == ["slow"]
        finally:
            go_on.set()
    assert len({each.result() for each in waiting}) == 12


def test_an_original_is_written_and_wiped_a_part_at_a_time(lab):
    content, before, steps = tiff_of_three_parts(0), parts(lab), [0]

    def note(connection, cursor, statement, *_):
        if statement.startswith(("INSERT INTO filepart", "DELETE FROM filepart")):
            steps[-1] += 1

    listeners = {"after_cursor_execute": note, "commit": lambda _: steps.append(0)}
    for name, listener in listeners.items():
        event.listen(lab.engine, name, listener)
    picture = lab.upload(content)
    again = lab.post(f"/pictures/{picture}/versions", {"size": 64})["id"]
    assert (lab.levels(again) == pg.prepare(content, 64)).all()
    lab.request("DELETE", f"/pictures/{picture}")
    assert parts(lab) == before + 3
    lab.request("DELETE", f"/pictures/{again}")
    assert parts(lab) == before
    for name, listener in listeners.items():
        event.remove(lab.engine, name, listener)
    assert [count for count in steps if count] == [1] * 6


def test_a_file_can_be_uploaded_again_while_its_old_parts_wait_to_be_wiped(lab):
    content, before = tiff_of_three_parts(1), parts(lab)
    lab.request("DELETE", f"/pictures/{lab.upload(content)}")
    picture = lab.upload(content)
    assert parts(lab) == before + 3
    assert lab.request("GET", f"/pictures/{picture}/preview.png").is_success


def test_an_abandoned_upload_is_wiped_and_can_then_no_longer_be_kept(lab):
    before, step = parts(lab), partial(transaction, lab.engine)
    id = originals.write(step, io.BytesIO(b"half a file"))
    assert parts(lab) == before + 1
    skip_waits(lab.engine, LooseFile)

    def keep_too_late(engine, id, runner):
        with pytest.raises(Busy), step() as session:
            originals.keep(session, id, "late")
        originals.wipe(engine, id, runner.report)

    attempt(lab.engine, LooseFile, id, run=keep_too_late)
    assert (parts(lab), due(lab.engine, LooseFile)) == (before, [])


def test_an_upload_that_fills_the_disk_gives_its_room_back(lab):
    before, files = parts(lab), {"file": tiff_of_three_parts(4)}

    def fail_at_third(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO filepart") and next(written) == 2:
            raise OperationalError(statement, None, OSError("disk is full"))

    written = itertools.count()
    event.listen(lab.engine, "before_cursor_execute", fail_at_third)
    reply = lab.request("POST", "/pictures", files=files)
    event.remove(lab.engine, "before_cursor_execute", fail_at_third)
    assert (reply.status_code, parts(lab)) == (503, before)


def test_of_two_uploads_of_one_file_at_once_one_copy_stays(lab):
    before, step, digest = parts(lab), partial(transaction, lab.engine), str(time.time())
    for id in [originals.write(step, io.BytesIO(b"the same")) for _ in range(2)]:
        with step() as session:
            originals.keep(session, id, digest)
    assert (parts(lab), list(originals.read(lab.engine, digest))) == (before + 1, [b"the same"])


def test_originals_stored_whole_are_split_and_new_files_take_other_ids(tmp_path, database_url):
    engine = connect(Settings(data_dir=tmp_path, database_url=database_url))
    stored = {"large": tiff_of_three_parts(2), "small": b"one part"}
    with exclusive(engine) as session:
        upgrade(connection := session.connection(), "0002")
        rows = [{"digest": digest, "content": content} for digest, content in stored.items()]
        connection.execute(text("INSERT INTO original VALUES (:digest, :content)"), rows)
        upgrade(connection)
    assert due(engine, LooseFile) == []
    assert originals.write(partial(transaction, engine), io.BytesIO(b"new")) == 3
    assert {digest: b"".join(originals.read(engine, digest)) for digest in stored} == stored
    engine.dispose()
