import re
import select
import signal
import socket
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psutil
import pytest

from narrdb.pipeline.models import fetch_models
from tests.installations import (
    PATIENCE_SECONDS,
    Installation,
    is_alive,
    kill_with_children,
    wait_until,
)

WORKER_CONNECTIONS = "SELECT pid FROM pg_stat_activity WHERE application_name = 'narrdb worker'"


def serve(installation, *options, **environment):
    process = installation.start("serve", "--port=0", *options, **environment)
    welcome = "".join(process.stdout.readline() for _ in range(4))
    assert welcome, process.stderr.read()
    address, link = re.findall(r"http://\S+", welcome)
    return process, address, link


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("serve") / "home"


@pytest.fixture
def stopped(home):
    """An installation that is not running. Only the first test to use it must set it up."""
    installation = Installation(home)
    yield installation
    installation.close()


@pytest.fixture
def no_network():
    """Settings that send every download to a proxy on loopback, which must hear nothing."""
    fetch_models("en")
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        names = [f"{scheme}_proxy" for scheme in ("http", "https", "all")]
        settings = dict.fromkeys(names, address) | {"no_proxy": ""}
        yield settings | {name.upper(): value for name, value in settings.items()}
        assert not select.select([proxy], [], [], 0)[0]


def test_serve_starts_offline_after_a_power_cut_and_ctrl_c_stops_everything(stopped, no_network):
    server = stopped.server
    killed, _, _ = serve(stopped, "--workers=0", **no_network)
    kill_with_children(psutil.Process(killed.pid))
    if postgres := server.process():
        kill_with_children(postgres)
    left = [*server.home.glob("*.lock"), *server.socket_dir.glob(".s.PGSQL.*")]
    assert (len(left) >= 3, (server.data / "postmaster.pid").exists()) == (True, True)

    process, address, link = serve(stopped, **no_network)
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    assert browser.open(address + "health").status == 200
    assert "login" not in browser.open(link).url
    assert browser.open(address + "static/unfold/css/styles.css").status == 200
    wait_until(lambda: stopped.sql("SELECT 1 FROM corpus.quotations WHERE speaker <> ''"))
    assert stopped.sql(WORKER_CONNECTIONS)

    # Should the database alone die, it is started again, and the analysis goes on.
    kill_with_children(server.process())
    wait_until(lambda: server.process() and not server.start())
    wait_until(lambda: stopped.sql("SELECT status FROM corpus.books") == [("ready",)])
    assert browser.open(address + "health").status == 200

    started = [*psutil.Process(process.pid).children(recursive=True), server.process()]
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=PATIENCE_SECONDS)

    assert process.returncode == 0
    assert "Traceback" not in errors
    wait_until(lambda: not any(map(is_alive, started)))


def test_serve_leaves_a_database_that_another_command_is_using(stopped):
    process, _, _ = serve(stopped, "--workers=0")
    assert not stopped.sql(WORKER_CONNECTIONS)
    worker = stopped.start("worker")
    wait_until(lambda: stopped.sql(WORKER_CONNECTIONS))

    process.terminate()

    assert process.wait(PATIENCE_SECONDS) == 0
    assert stopped.sql(WORKER_CONNECTIONS)

    # Workers do not outlive their command even if it has no chance to stop them.
    worker.kill()
    wait_until(lambda: not stopped.sql(WORKER_CONNECTIONS))


def test_a_busy_port_is_one_sentence_and_starts_nothing(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = installation.run("serve", f"--port={port}")

    assert result.returncode == 1
    assert result.stderr == f"Port {port} is in use: choose another with --port.\n"
    assert not installation.server.data.exists()
