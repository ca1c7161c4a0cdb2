import re
import signal
import socket
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psutil

from tests.installations import PATIENCE_SECONDS, is_alive, wait_until

WORKER_CONNECTIONS = "SELECT pid FROM pg_stat_activity WHERE application_name = 'narrdb worker'"


def serve(installation, *options):
    process = installation.start("serve", "--port=0", *options)
    welcome = "".join(process.stdout.readline() for _ in range(4))
    assert welcome, process.stderr.read()
    address, link = re.findall(r"http://\S+", welcome)
    return process, address, link


def test_serve_analyses_the_sample_and_ctrl_c_stops_everything(installation):
    process, address, link = serve(installation)
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    assert browser.open(address + "health").status == 200
    assert "login" not in browser.open(link).url
    assert browser.open(address + "static/unfold/css/styles.css").status == 200
    wait_until(lambda: installation.sql("SELECT 1 FROM corpus.quotations WHERE speaker <> ''"))
    assert installation.sql(WORKER_CONNECTIONS)

    started = [*psutil.Process(process.pid).children(recursive=True), installation.server.process()]
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=PATIENCE_SECONDS)

    assert process.returncode == 0
    assert "Traceback" not in errors
    wait_until(lambda: not any(map(is_alive, started)))


def test_serve_leaves_a_database_that_another_command_is_using(installation):
    process, _, _ = serve(installation, "--workers=0")
    assert not installation.sql(WORKER_CONNECTIONS)
    worker = installation.start("worker")
    wait_until(lambda: installation.sql(WORKER_CONNECTIONS))

    process.terminate()

    assert process.wait(PATIENCE_SECONDS) == 0
    assert installation.sql(WORKER_CONNECTIONS)

    # Workers do not outlive their command even if it has no chance to stop them.
    worker.kill()
    wait_until(lambda: not installation.sql(WORKER_CONNECTIONS))


def test_a_busy_port_is_one_sentence_and_starts_nothing(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = installation.run("serve", f"--port={port}")

    assert result.returncode == 1
    assert result.stderr == f"Port {port} is in use: choose another with --port.\n"
    assert not installation.server.data.exists()
