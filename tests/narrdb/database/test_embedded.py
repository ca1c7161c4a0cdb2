import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import psutil
import psycopg
import pytest

from tests.installations import Installation, is_alive, kill_with_children, wait_until


@pytest.mark.parametrize("name", ["home", "Zoë's novels, 2nd try", "long" * 50])
def test_it_runs_privately_under_a_closed_folder(tmp_path, name):
    tmp_path.chmod(0o700)
    installation = Installation(tmp_path / name)
    server = installation.server
    try:
        assert server.start()
        installation.sql("CREATE EXTENSION vector")
        assert installation.sql("SELECT '[0,3]'::vector <-> '[4,0]', upper('é')") == [(5, "É")]
        assert installation.sql("SHOW listen_addresses") == [("",)]
        assert server.process().uids().effective != 0
        for folder in (tmp_path, server.home, server.socket_dir):
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            installation.sql("SELECT 1", password="wrong")
    finally:
        assert server.stop()
    assert server.process() is None
    assert not server.stop()


def test_starts_that_race_share_one_server(installation):
    with ThreadPoolExecutor(3) as pool:
        started = list(pool.map(lambda _: installation.server.start(), range(3)))

    assert sorted(started) == [False, False, True]


def test_data_survives_a_crash_whose_pid_another_program_has_taken(installation):
    server = installation.server
    server.start()
    installation.sql("CREATE TABLE kept AS SELECT 'a label' AS value")
    kill_with_children(server.process())
    pid_file = server.data / "postmaster.pid"
    pid_file.write_text(f"{os.getpid()}\n" + pid_file.read_text().partition("\n")[2])

    assert not server.stop()
    assert not server.revive()
    assert server.start()
    assert installation.sql("SELECT value FROM kept") == [("a label",)]

    # Killed alone, the server leaves any child that is too busy to notice.
    with psycopg.connect(installation.url()) as busy:
        orphan = psutil.Process(busy.info.backend_pid)
        orphan.suspend()
        server.process().kill()
        wait_until(lambda: not server.process())
        assert server.revive()
        assert not is_alive(orphan)
    assert installation.sql("SELECT value FROM kept") == [("a label",)]


def test_a_copied_home_is_a_server_of_its_own(installation, tmp_path):
    installation.server.start()
    installation.sql("CREATE TABLE kept AS SELECT 'a label' AS value")
    installation.sql("CHECKPOINT")
    copy = Installation(tmp_path / "copy")
    shutil.copytree(
        installation.server.home, copy.server.home, ignore=shutil.ignore_patterns(".s.PGSQL.*")
    )
    try:
        assert copy.server.start()
        assert copy.sql("SELECT value FROM kept") == [("a label",)]
    finally:
        copy.close()
    assert installation.server.process()
