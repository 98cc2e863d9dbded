"""Label Studio on the same PostgreSQL server, doing the same study, for the voting benchmark to compare with."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import requests

from benchmarks.harness import serving
from benchmarks.raters import Call, connect, title_pairs
from benchmarks.services import free_port, scratch_database

LAYOUT = """<View><Text name="brand" value="$brand"/><Text name="category" value="$category"/>
<Text name="a" value="$a"/><Text name="b" value="$b"/>
<Choices name="better" toName="a"><Choice value="A"/><Choice value="Same"/><Choice value="B"/></Choices></View>"""
VOTE = {"result": [{"from_name": "better", "to_name": "a", "type": "choices", "value": {"choices": ["A"]}}]}
OFFLINE = {
    "COLLECT_ANALYTICS": "0", "LATEST_VERSION_CHECK": "0", "FEATURE_FLAGS_OFFLINE": "1", "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "", "DEBUG": "0", "LOG_LEVEL": "WARNING",
}  # fmt: skip


@contextmanager
def label_studio(venv: Path, postgres: str, *, pairs: int, raters: int) -> Iterator[Callable[[], list[Iterator[None]]]]:
    """Gives a function that makes a new project and returns its raters. gunicorn has two workers, as ours has."""
    with tempfile.TemporaryDirectory() as home, scratch_database(postgres) as database:
        where, port = urlsplit(database), free_port()
        environment = OFFLINE | {
            "HOME": home,
            "LABEL_STUDIO_BASE_DATA_DIR": home,
            "PYTHONPATH": str(next(venv.glob("lib/*/site-packages/label_studio"))),
            "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
            "DJANGO_DB": "default",
            "POSTGRE_HOST": where.hostname or "",
            "POSTGRE_PORT": str(where.port or 5432),
            "POSTGRE_USER": where.username or "",
            "POSTGRE_PASSWORD": where.password or "",
            "POSTGRE_NAME": where.path[1:],
        }
        subprocess.run([venv / "bin/django-admin", "migrate"], env=environment, check=True, capture_output=True)
        command = [str(venv / "bin/gunicorn"), "-w", "2", "-t", "200", "-b", f"127.0.0.1:{port}", "core.wsgi"]
        with serving(command, environment, port, "/user/login/") as server:
            cookies = [_sign_up(server.url, f"rater{number}@example.com") for number in range(raters)]

            def new_project() -> list[Iterator[None]]:
                admin = connect(server.url, cookies[0])
                project = admin("/api/projects/", {"title": "Pairs", "label_config": LAYOUT, "maximum_annotations": 3})
                tasks = [{"a": a, "b": b, "brand": "Norvella", "category": "Lamps"} for a, b in title_pairs(pairs)]
                admin(f"/api/projects/{project['id']}/import", tasks)
                with psycopg.connect(database, autocommit=True) as connection:
                    connection.execute("ANALYZE")
                return [_cycles(connect(server.url, own), project["id"]) for own in cookies]

            yield new_project


def _sign_up(url: str, email: str) -> dict[str, str]:
    session = requests.Session()
    session.trust_env = False
    session.get(f"{url}/user/signup/")
    form = {"email": email, "password": "only-for-this-benchmark-1", "how_find_us": "Other", "elaborate": "-"}
    form["csrfmiddlewaretoken"] = session.cookies["csrftoken"]
    session.post(f"{url}/user/signup/", form, allow_redirects=False)
    session.get(f"{url}/api/current-user/whoami").raise_for_status()
    return {"Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in session.cookies)}


def _cycles(call: Call, project: int) -> Iterator[None]:
    while True:
        task = call(f"/api/projects/{project}/next/", None)
        call(f"/api/tasks/{task['id']}/annotations/", VOTE | {"project": project, "lead_time": 2.0})
        yield
