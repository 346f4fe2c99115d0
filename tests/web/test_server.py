import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, Request, build_opener

import pytest


def status_of(address, answer):
    body = json.dumps({"problem": "ols-origin", "answer": answer}).encode()
    request = Request(address + "api/check", body, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request) as reply:
        return json.load(reply)["status"]


def test_a_class_at_once_gets_each_its_own_verdict(address):
    assert address.startswith("http://127.0.0.1:")
    answers = [f"{1 + at % 2} * sum(x*y)/sum(x^2)" for at in range(30)]
    with ThreadPoolExecutor(30) as users:
        assert list(users.map(status_of, [address] * 30, answers)) == ["correct", "incorrect"] * 15


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_leaves_no_workers(own_server, stop):
    process, address = own_server
    assert status_of(address, "1") == "incorrect"
    process.send_signal(stop)
    # The workers inherit these pipes, which therefore end only when every one has gone.
    assert process.communicate(timeout=60) == ("", "")


def test_a_busy_port_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("serve", "--port", str(port))
    assert result.exit_code == 2
    assert f"Port {port} is in use" in result.output


def test_other_commands_do_not_import_the_server():
    code = "import sys, symreg.cli; sys.exit(bool({'flask', 'waitress', 'symreg.web'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
