"""`up` and the commands beside it, as real processes."""

import re
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from benchmarks.harness import MANAGE, installation, up
from benchmarks.services import free_port

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture(scope="module")
def environment():
    with installation(postgres=False) as environment:
        data = Path(environment["TITLELAB_DATA"], "a new folder")
        yield environment | {"TITLELAB_DATA": str(data), "TITLELAB_SECRET_KEY": "", "TITLELAB_BROKER_URL": ""}


def manage(environment, *arguments):
    return subprocess.run([*MANAGE, *map(str, arguments)], env=environment, capture_output=True, text=True, timeout=120)


def children_of(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "spawn_main" in str(child.as_dict(["cmdline"]))]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_up_is_private_restarts_a_dead_worker_and_leaves_nothing_behind(environment):
    with up(environment) as server:
        assert re.search(rf"{server.url}/sign-in/\S+", server.log.read_text())
        listening = [each.laddr.ip for each in psutil.Process(server.process.pid).net_connections() if not each.raddr]
        assert listening == ["127.0.0.1"]
        key = Path(environment["TITLELAB_DATA"], "secret_key")
        assert [stat.S_IMODE(path.stat().st_mode) for path in (key.parent, key)] == [0o700, 0o600]
        assert manage(environment, "signin_link").stdout.startswith(f"{server.url}/sign-in/")
        assert manage(environment, "up", "--port", free_port()).stderr.startswith("titlelab is already running at")

        victim, *others = children_of(server)
        victim.kill()
        eventually(lambda: not victim.is_running() and len(children_of(server)) == len(others) + 1 == 4)
        children = psutil.Process(server.process.pid).children()
    assert server.process.returncode == 0
    eventually(lambda: all(map(is_gone, children)))


def test_killing_up_ends_its_workers_too(environment):
    with up(environment) as server:
        children = children_of(server)
        server.process.kill()
        assert len(children) == 4
        eventually(lambda: all(map(is_gone, children)))


def test_a_busy_port_gets_one_line(environment):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = manage(environment, "up", "--port", port)
    assert result.returncode == 1
    assert result.stderr == f"Port {port} is in use. Stop the program that has it, or add --port {port + 1}.\n"


def test_the_web_process_never_imports_torch(environment):
    code = "import sys, evalsite.wsgi; print({'torch', 'transformers'} & set(sys.modules))"
    with_key = environment | {"TITLELAB_SECRET_KEY": "key" * 20}
    assert subprocess.check_output([sys.executable, "-c", code], env=with_key, text=True) == "set()\n"


def test_production_does_not_start_without_a_secret_key(environment, tmp_path):
    command = [sys.executable, "-c", "import evalsite.wsgi"]
    result = subprocess.run(command, env=environment | {"TITLELAB_DATA": str(tmp_path)}, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "titlelab cannot start: set TITLELAB_SECRET_KEY.\n")
