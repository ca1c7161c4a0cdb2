from concurrent.futures import ThreadPoolExecutor

import pytest

from analysis.downloads.cache import cached
from analysis.errors import UserError


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NARRDB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_callers_that_race_share_one_build(cache):
    builds = []

    def build(folder):
        builds.append(folder)
        (folder / "weights").write_text("whole")

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: (cached("m", build) / "weights").read_text(), range(4)))

    assert found == ["whole"] * 4
    assert len(builds) == 1


def test_an_interrupted_build_leaves_nothing(cache):
    def build(folder):
        (folder / "weights").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("m", build)

    assert [path for path in cache.iterdir() if path.suffix != ".lock"] == []


def test_what_a_killed_build_left_is_not_kept(cache):
    (cache / ".m.partial").mkdir(parents=True)
    (cache / ".m.partial" / "half").touch()

    folder = cached("m", lambda folder: (folder / "whole").touch())

    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_a_cache_that_cannot_be_made_is_named(cache):
    cache.write_text("a file, not a folder")

    with pytest.raises(UserError, match=str(cache)):
        cached("m", lambda folder: None)
