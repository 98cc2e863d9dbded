"""`up` on a disk that fills up. Needs root, to mount a small one.

An upload, and then a running job or a vote, must get a clear error. Once there is room again the job is retried and
the vote resent, and both must be whole, in a database that passes SQLite's integrity check.
"""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import requests

from benchmarks.harness import MANAGE, installation, up
from benchmarks.services import until

ROWS = 60_000
TOKEN = """
from annotations.accounts import people, tokens
print(tokens.create_token(user=people.first_admin(), name="drill")[1])
"""
CHECK = "from django.db import connection as c; print(c.cursor().execute('PRAGMA integrity_check').fetchone()[0])"


def run(data: Path | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as disk, installation(postgres=False) as environment:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], check=True)
        try:
            environment |= {"TITLELAB_DATA": disk, "TITLELAB_BROKER_URL": ""}
            with up(environment) as server:
                outcome = _drill(f"{server.url}/api/", _shell(environment, TOKEN), Path(disk, "ballast"))
            return outcome | {"integrity_check": _shell(environment, CHECK)}
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)


def _shell(environment: dict[str, str], code: str) -> str:
    return subprocess.check_output([*MANAGE, "shell", "-v0", "-c", code], env=environment, text=True).strip()


def _drill(base: str, token: str, ballast: Path) -> dict[str, Any]:
    session = requests.Session()
    session.trust_env, session.headers["Authorization"] = False, f"Bearer {token}"

    def api(path: str, body: Any = None, **options: Any) -> Any:
        return session.request(
            "GET" if body is None and not options else "POST", base + path, json=body, **options
        ).json()

    def upload(name: str) -> Any:
        text = "id,title\n" + "".join(f"{at},Hot Sale Blue Steel Kettle {name}{at}\n" for at in range(ROWS))
        return api("batches/", files={"file": (f"{name}.csv", text)})

    sample, batch = api("sample/", {})["id"], upload("first")["id"]
    until(lambda: api(f"jobs/{sample}/")["state"] == "done" and api(f"batches/{batch}/")["ready"])
    cards = api("rating/1/", {})["hand"]["cards"]
    votes = {"votes": [{"card": card["id"], "choice": "same", "comment": "x" * 2000} for card in cards]}
    run = api("runs/", {"batch": batch, "method": "rules"})
    until(lambda: api(f"runs/{run['id']}/")["total"])

    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**16))
    refusals = {"upload": upload("second")["detail"]}
    refusals["job or vote"] = until(
        lambda: api(f"jobs/{run['job']['id']}/")["error"] or api("rating/1/", votes).get("detail")
    )
    ballast.unlink()

    def finished() -> bool:
        if api(f"jobs/{run['job']['id']}/")["state"] == "failed":
            api(f"jobs/{run['job']['id']}/retry/", {})
        return api(f"runs/{run['id']}/")["ready"]

    until(finished)
    return {
        "errors": refusals,
        "receipts_after_resending": sorted(set(api("rating/1/", votes)["receipts"])),
        "votes_sent_and_stored": [len(cards), api("rating/1/votes/")["count"]],
        "products_and_rewrites": [ROWS, api(f"runs/{run['id']}/rewrites/")["count"]],
        "batches": api("batches/")["count"],
    }
