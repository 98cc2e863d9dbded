"""schemathesis against our OpenAPI schema, as an admin on PostgreSQL, looking for server errors.

No worker runs, so no address that it makes up is ever fetched. Routes that would delete the study or lock it out are
left to a second pass, after the others have had data to work on.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import django_in_process, gunicorn

EXAMPLES = 25


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment, gunicorn(environment) as server, tempfile.TemporaryDirectory() as folder:
        from annotations.accounts.people import first_admin
        from annotations.accounts.tokens import create_token
        from annotations.studies.seats import seat_rater
        from benchmarks.raters import make_study

        admin = first_admin()
        seat_rater(study=make_study(30, 2)[0], rater=admin)
        header = f"Authorization: Bearer {create_token(user=admin, name='fuzz')[1]}"
        command = [
            str(Path(sys.executable).with_name("schemathesis")),
            "run",
            f"{server.url}/api/schema/",
            "-H",
            header,
        ]
        command += [
            "--checks",
            "not_a_server_error",
            "--phases",
            "coverage,fuzzing",
            "--seed",
            "1",
            "-n",
            str(EXAMPLES),
        ]
        passes = (["--exclude-method", "DELETE"], ["--include-method", "DELETE"])
        codes = [subprocess.run([*command, *only], cwd=folder, stdout=sys.stderr).returncode for only in passes]
        errors = [line for line in server.log.read_text().splitlines() if "Internal Server Error" in line]
        if errors:
            print(server.log.read_text())
        return {"server_errors": len(errors), "exit_codes": codes}
