"""The three ways in, each in a new environment under a path with spaces, followed by the main job in Chromium.

They are a fresh clone with `python3 manage.py up`, a wheel, and `pip install git+file://...`. The last two run as the
user `nobody` when the benchmark is run as root. Only what is committed is installed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import CHROMIUM_FLAGS, find_chromium, serving
from benchmarks.journey import link_of, walk_sample
from benchmarks.services import free_port
from evalsite.bootstrap import CHECKOUT, CONSTRAINTS
from tests.rewriter.tiny import build_tiny_encoder

# The system's Python where there is one, since another user may not be able to read the one that runs this.
PYTHON = shutil.which("python3", path=os.defpath) or sys.executable


def run(data: Path | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="titlelab install ") as name, sync_playwright() as playwright:
        (folder := Path(name)).chmod(0o755)
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        for path in build_tiny_encoder(folder / "encoder").iterdir():
            path.chmod(0o644)
        _call("git", "clone", "-q", CHECKOUT, folder / "clone")
        results = {"clone": _try(browser, folder, [PYTHON, str(folder / "clone/manage.py")], user=None)}

        _call(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, folder / "clone")
        _call(PYTHON, "-m", "venv", folder / "env")
        pip = [folder / "env/bin/python", "-m", "pip"]
        for way, source in {"wheel": next(folder.glob("*.whl")), "git": f"git+{CHECKOUT.as_uri()}"}.items():
            _call(*pip, "install", "-q", "-c", CONSTRAINTS, source)
            results[way] = _try(
                browser, folder, [str(folder / "env/bin/titlelab")], user="nobody" if not os.geteuid() else None
            )
            _call(*pip, "uninstall", "-q", "-y", "titlelab")
        return results


def _call(*command: Any) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def _try(browser: Browser, folder: Path, titlelab: list[str], *, user: str | None) -> dict[str, Any]:
    home = Path(tempfile.mkdtemp(prefix="a home ", dir=folder))
    if user:
        shutil.chown(home, user)
    own = {name: value for name, value in os.environ.items() if not name.startswith(("TITLELAB", "DATABASE", "DJANGO"))}
    environment = own | {"HOME": str(home), "TITLELAB_PRETRAINED_MODEL": str(folder / "encoder")}
    seconds, votes = [], None
    for _ in range(2):
        port, began = free_port(), time.monotonic()
        with serving(
            [*titlelab, "up", "--port", str(port)], environment, port, "/healthz", cwd=home, user=user
        ) as server:
            seconds.append(round(time.monotonic() - began, 1))
            votes = votes or walk_sample(browser, link_of(server), folder)["simulated_votes"]
    return {"first_start_s": seconds[0], "second_start_s": seconds[1], "simulated_votes": votes}
