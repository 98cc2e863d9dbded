"""docker-compose.yml's own commands and settings, run as plain processes.

Needs docker-compose, caddy, rclone (as the S3 server) and Valkey or Redis on PATH. Each service gets a data folder of
its own, as on separate machines, so files and models can pass only through S3. The main job runs in Chromium through
the HTTPS proxy. Then two workers must share one run, and a backup must hold the files that are in S3.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psycopg
from playwright.sync_api import sync_playwright

from benchmarks.harness import CHROMIUM_FLAGS, MANAGE, find_chromium
from benchmarks.journey import walk_sample
from benchmarks.services import Service, free_port, own_broker, own_postgres, program, until
from evalsite.bootstrap import CHECKOUT
from tests.rewriter.tiny import build_tiny_encoder

SHARED_RUN = """
from django.core.files.base import ContentFile
from annotations.catalogue.uploads import import_file
from annotations.generation.models import Generator
from annotations.generation.runs import start_run
from benchmarks.services import until

text = "id,title\\n" + "".join(f"{at},Hot Sale Blue Steel Kettle K{at}\\n" for at in range(4000))
batch = import_file(user=None, file=ContentFile(text.encode(), name="more.csv"))
until(lambda: batch.refresh_from_db() or batch.ready)
run = start_run(batch=batch, generator=Generator.objects.get(method="model"), user=None)
until(lambda: run.refresh_from_db() or run.ready)
print(run.job.parts.count(), run.rewrites.count())
"""


def run(data: Path | None) -> dict[str, Any]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        web_port, proxy_port, s3_port = free_port(), free_port(), free_port()
        secrets = {"TITLELAB_SECRET_KEY": os.urandom(32).hex(), "TITLELAB_BASE_URL": f"https://127.0.0.1:{proxy_port}"}
        compose = [_compose(secrets, *profile) for profile in ([], ["gpu"], ["https"])][-1]

        (folder / "s3" / "titlelab").mkdir(parents=True)
        s3 = [
            program("rclone"),
            "serve",
            "s3",
            folder / "s3",
            "--addr",
            f"127.0.0.1:{s3_port}",
            "--auth-key",
            "titlelab,only-for-this-drill",
        ]
        stack.enter_context(Service([*s3, "--quiet"]))
        database = stack.enter_context(own_postgres())[1]
        elsewhere = {
            "DATABASE_URL": database,
            "TITLELAB_BROKER_URL": stack.enter_context(own_broker())[1],
            "TITLELAB_S3_BUCKET": "titlelab",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3_port}",
            "AWS_ACCESS_KEY_ID": "titlelab",
            "AWS_SECRET_ACCESS_KEY": "only-for-this-drill",
            "AWS_EC2_METADATA_DISABLED": "true",
            "TITLELAB_PRETRAINED_MODEL": str(build_tiny_encoder(folder / "encoder")),
            "TITLELAB_FETCH_IMAGES": "false",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }

        def service(name: str, *command: str) -> dict[str, Any]:
            own = compose["services"][name]
            words = list(command or own["command"])
            machine = {"TITLELAB_DATA": tempfile.mkdtemp(dir=folder)}
            environment = os.environ | own["environment"] | elsewhere | machine
            return {
                "args": MANAGE + words[1:] if words[0] == "titlelab" else words,
                "env": environment,
                "cwd": CHECKOUT,
            }

        def manage(*arguments: str) -> str:
            return subprocess.check_output(**service("web", "titlelab", *arguments), text=True).strip()

        subprocess.run(**service("migrate"), check=True, stdout=subprocess.DEVNULL)
        image_command = json.loads((CHECKOUT / "Dockerfile").read_text().rpartition("CMD")[2])
        workers = ["worker-io", "worker-generate", "worker-generate", "worker-train", "sweeper"]
        for options in [service("web", *image_command, "-b", f"127.0.0.1:{web_port}"), *map(service, workers)]:
            stack.enter_context(Service(options.pop("args"), **options))
        stack.enter_context(_proxy(compose, Path(stack.enter_context(tempfile.TemporaryDirectory())), web_port))
        for port in (web_port, proxy_port):
            until(lambda: socket.create_connection(("127.0.0.1", port))).close()  # noqa: B023 - called at once
        with psycopg.connect(database, autocommit=True) as connection:
            until(lambda: len(connection.execute("SELECT FROM annotations_worker").fetchall()) == len(workers))

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
            journey = walk_sample(browser, manage("signin_link"), folder)
        parts, rewrites = map(int, manage("shell", "-v0", "-c", SHARED_RUN).split())
        manage("backup", str(folder / "backup.zip"))
        return {
            "check_deploy": manage("check", "--deploy", "--fail-level", "WARNING"),
            "simulated_votes_through_https": journey["simulated_votes"],
            "shared_run": {"parts": parts, "rewrites": rewrites},
            "files_in_s3": sum(path.is_file() for path in (folder / "s3").rglob("*")),
            "files_in_backup": sum(
                name.startswith("files/") for name in zipfile.ZipFile(folder / "backup.zip").namelist()
            ),
        }


def _compose(secrets: dict[str, str], *profiles: str) -> dict[str, Any]:
    environment = os.environ | secrets | {"POSTGRES_PASSWORD": "unused", "COMPOSE_PROFILES": ",".join(profiles)}
    command = [program("docker-compose"), "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, env=environment, cwd=CHECKOUT))


def _proxy(compose: dict[str, Any], folder: Path, web_port: int) -> Service:
    on_loopback = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
    site = compose["configs"]["caddyfile"]["content"].replace("web:8000", f"127.0.0.1:{web_port}")
    (folder / "Caddyfile").write_text(on_loopback + site)
    options: dict[str, Any] = {"env": os.environ | {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}}
    if os.geteuid() == 0:  # only root can take on Compose's user
        user, group = map(int, compose["services"]["proxy"]["user"].split(":"))
        os.chown(folder, user, group)
        options |= {"user": user, "group": group}
    return Service([program("caddy"), "run"], cwd=folder, stderr=subprocess.DEVNULL, **options)
