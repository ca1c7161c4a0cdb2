"""Downloads from a server on loopback that breaks off, or onto a full disk; and none at all."""

import hashlib
import io
import json
import random
import re
import socket
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download

from analysis.downloads import cache, conda
from analysis.encoder import hub
from analysis.errors import UserError
from analysis.languages import DEFAULT

WEIGHTS = random.Random(0).randbytes(300_000)


def conda_channel():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:bz2") as package:
        member = tarfile.TarInfo("model.safetensors")
        member.size = len(WEIGHTS)
        package.addfile(member, io.BytesIO(WEIGHTS))
    record = {"name": "model", "version": "1", "build": "0", "build_number": 0, "subdir": "noarch"}
    record["sha256"] = hashlib.sha256(archive.getvalue()).hexdigest()
    index = {"info": {"subdir": "noarch"}, "packages": {"model-1-0.tar.bz2": record}}
    return {"repodata.json": json.dumps(index).encode(), "model-1-0.tar.bz2": archive.getvalue()}


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Stands for both conda-forge and Hugging Face. While `is_cut`, a large file stops halfway."""
    state = SimpleNamespace(is_cut=False, asked=[])
    files = dict.fromkeys((name.rpartition("/")[2] for name in hub._FILES), b"{}")
    listing = [{"type": "file", "path": name, "size": 2, "oid": "0"} for name in hub._FILES]
    about = {"id": "model", "sha": "0" * 40, "siblings": [{"rfilename": n} for n in hub._FILES]}
    files |= {"model.safetensors": WEIGHTS, **conda_channel()}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.asked.append(self.path)
            body = files.get(self.path.rpartition("/")[2], b"")
            if self.path.startswith("/api/"):
                # Releases of the client differ in which of the two they ask for.
                body = json.dumps(listing if "/tree/" in self.path else about).encode()
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            body = self.do_HEAD()
            self.wfile.write(body[: len(WEIGHTS) // 2] if state.is_cut else body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("NARRDB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(conda, "CHANNEL", f"{address}/channel")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        # The client pauses for a second before each new try.
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
        yield state
        http.shutdown()


def from_conda():
    return cache.cached("model", lambda folder: conda.unpack("model", folder))


def from_hub():
    return hub.model_folder(DEFAULT.encoder)


def entries(folder):
    return [path for path in folder.iterdir() if path.suffix != ".lock"]


@pytest.mark.parametrize("download", [from_conda, from_hub])
def test_a_download_that_is_cut_off_leaves_nothing(server, download):
    server.is_cut = True
    with pytest.raises(UserError, match=r"^Could not download .*check the network.*again\.$"):
        download()
    assert not entries(cache.cache_dir())

    server.is_cut = False
    assert (download() / "model.safetensors").read_bytes() == WEIGHTS


@pytest.mark.parametrize("held", [WEIGHTS, b"another revision"], ids=["same", "other"])
def test_only_the_pinned_revision_is_fetched_or_taken_from_an_older_cache(
    server, monkeypatch, held
):
    pin = hub.Pin("0" * 40, hashlib.sha256(WEIGHTS).hexdigest())
    monkeypatch.setitem(hub.PINS, DEFAULT.encoder, pin)
    unpinned = cache.cache_dir() / DEFAULT.encoder.replace("/", "--")
    unpinned.mkdir(parents=True)
    (unpinned / "model.safetensors").write_bytes(held)

    assert (from_hub() / "model.safetensors").read_bytes() == WEIGHTS
    revisions = {path.split("/")[4] for path in server.asked if "/resolve/" in path}
    assert revisions == (set() if held == WEIGHTS else {pin.revision})


@pytest.mark.parametrize(
    "download",
    [
        f"from analysis.encoder import hub; hub.model_folder({DEFAULT.encoder!r})",
        (
            "from analysis.downloads import cache, conda; import sys; conda.CHANNEL = sys.argv[1];"
            " cache.cached('model', lambda folder: conda.unpack('model', folder))"
        ),
    ],
    ids=["hub", "conda"],
)
def test_a_full_cache_is_not_blamed_on_the_network(server, small_disk, download):
    small_disk.fill(leaving=len(WEIGHTS) // 2)

    result = small_disk.run_beside_keeper(
        *(sys.executable, "-c", download, conda.CHANNEL),
        NARRDB_CACHE=f"{small_disk.mount_point}/cache",
        HF_ENDPOINT=constants.ENDPOINT,
        HF_HUB_DISABLE_TELEMETRY="1",
        HF_HUB_OFFLINE="0",
    )

    assert re.search(r"UserError: Could not .*\(the disk is full\).*$", result.stderr), (
        result.stderr
    )
    assert not entries(small_disk.path / "cache")


def test_the_reference_encoder_asks_nothing_of_the_network_once_cached(monkeypatch):
    """The server's test covers the default encoder, and all else that an analysis loads."""
    from analysis.encoder.reference import ReferenceEncoder

    hub.model_folder(DEFAULT.encoder)
    asked = []

    def unreachable(*arguments, **options):
        asked.append(arguments)
        raise OSError("Network is unreachable")

    monkeypatch.setattr(socket, "getaddrinfo", unreachable)
    monkeypatch.setattr(socket.socket, "connect", unreachable)

    assert ReferenceEncoder(DEFAULT.encoder, threads=1).embed(["It rained."]).any()
    assert not asked
