"""schemathesis against our OpenAPI schema, as an admin on PostgreSQL, looking for server errors.

First with real ids put into its requests (benchmarks/grounding.py), which reaches each operation's logic. Then as it
comes, over HTTP, which also sends what the schema forbids; there, deletions are left until the rest have had data to
work on. No worker runs, so no address that it makes up is ever fetched.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import Server, django_in_process, gunicorn

EXAMPLES, REAL_EXAMPLES = 25, 60


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment:
        from benchmarks.grounding import fuzz_with_real_ids

        grounded = fuzz_with_real_ids(REAL_EXAMPLES)
        with gunicorn(environment) as server:
            return {"real_ids": grounded, "made_up_ids": _fuzz_over_http(server)}


def _fuzz_over_http(server: Server) -> dict[str, Any]:
    from annotations.accounts.people import first_admin
    from annotations.accounts.tokens import create_token

    token = create_token(user=first_admin(), name="fuzz")[1]
    command = [
        str(Path(sys.executable).with_name("schemathesis")), "run", f"{server.url}/api/schema/",
        "-H", f"Authorization: Bearer {token}", "--checks", "not_a_server_error", "--phases", "coverage,fuzzing",
        "--seed", "1", "-n", str(EXAMPLES),
    ]  # fmt: skip
    with tempfile.TemporaryDirectory() as folder:
        passes = (["--exclude-method", "DELETE"], ["--include-method", "DELETE"])
        codes = [subprocess.run([*command, *only], cwd=folder, stdout=sys.stderr).returncode for only in passes]
    errors = [line for line in server.log.read_text().splitlines() if "Internal Server Error" in line]
    if errors:
        print(server.log.read_text())
    return {"server_errors": len(errors), "exit_codes": codes}
