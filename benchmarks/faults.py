"""`kill -9` while people vote and jobs run.

Fifty simulated raters vote, and resend each vote until it is acknowledged, as the page does. A 100,000-row import, a
generation and a training job run, and each is started again whenever it finishes. Every few seconds one of the web
server, a worker, the broker and PostgreSQL is killed with its children, and restarted. Then the same is done to `up`
on SQLite, killing the whole of it and its workers in turn. Any lost or doubled vote, failed job or wrong row count
ends the drill.
"""

import http.client
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import MANAGE, django_in_process
from benchmarks.services import Service, free_port, own_broker, own_postgres
from tests.rewriter.tiny import build_tiny_encoder

RATERS, ROWS, THINK_SECONDS = 50, 100_000, 2
KILLS, KILL_SECONDS, UP_KILL_SECONDS = 20, 8, 15


def run(data: Path | None) -> dict[str, Any]:
    # A process each, because Django is set up once in a process.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return {"production": pool.submit(_production).result(), "embedded": pool.submit(_embedded).result()}


def _production() -> dict[str, Any]:
    with ExitStack() as stack:
        postgres, os.environ["DATABASE_URL"] = stack.enter_context(own_postgres())
        broker, os.environ["TITLELAB_BROKER_URL"] = stack.enter_context(own_broker())
        drill = Drill(stack.enter_context(django_in_process()))

        def start(*command: Any) -> Service:
            return stack.enter_context(Service([sys.executable, *command], env=drill.environment))

        web = start("-m", "gunicorn", "evalsite.wsgi", "-c", "python:evalsite.gunicorn", "-b", drill.address)
        celery = ["-m", "celery", "-A", "evalsite", "worker", "--pool=solo"]
        workers = [start(*celery, f"--queues={queue}") for queue in ("io", "generate", "train")]
        sweeper = start(MANAGE[1], "sweep")
        victims = (victim.kill for worker in cycle(workers) for victim in (web, worker, broker, postgres))
        return drill.run([web, *workers, sweeper, broker, postgres], victims, KILL_SECONDS)


def _embedded() -> dict[str, Any]:
    os.environ["TITLELAB_BROKER_URL"] = ""
    with django_in_process(postgres=False) as environment:
        drill = Drill(environment)
        with Service([*MANAGE, "up", "--port", drill.port], env=drill.environment) as up:
            turns = cycle(range(4))

            def kill_a_child() -> None:
                children = [
                    each for each in psutil.Process(up.process.pid).children() if "spawn_main" in str(each.cmdline())
                ]
                children[next(turns) % len(children)].kill()

            return drill.run(
                [up], cycle([lambda: up.process.kill(), kill_a_child, kill_a_child, kill_a_child]), UP_KILL_SECONDS
            )


class Drill:
    def __init__(self, environment: dict[str, str]) -> None:
        from benchmarks.raters import make_study

        encoder = build_tiny_encoder(Path(environment["TITLELAB_DATA"], "encoder"))
        self.environment = environment | {"TITLELAB_PRETRAINED_MODEL": str(encoder), "TITLELAB_LOG_LEVEL": "error"}
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.study, self.people = make_study(20_000, RATERS)
        self.stop = threading.Event()
        self.progress: dict[str, tuple[object, float]] = {}
        self.longest_stall = 0.0

    def run(self, services: list[Service], kills: Iterator[Callable[[], None]], pause: float) -> dict[str, Any]:
        from benchmarks.raters import connect_as

        with ThreadPoolExecutor(RATERS) as pool:
            try:
                voting = [pool.submit(self._vote, connect_as(f"http://{self.address}", each)) for each in self.people]
                for kill in islice(kills, KILLS):
                    for _ in range(int(pause)):
                        self._tick(services, start_more=True)
                    kill()
                while self._tick(services, start_more=False):
                    pass
            finally:
                self.stop.set()
        return self._verify({card for rater in voting for card in rater.result()})

    def _vote(self, call: Callable[[str, Any], Any]) -> list[str]:
        acknowledged: list[str] = []
        cards: list[dict] = []
        deadline = None
        while not deadline or time.monotonic() < deadline:
            votes = [{"card": card["id"], "choice": "left"} for card in cards[:1]]
            with suppress(OSError, RuntimeError, http.client.HTTPException):  # the same vote goes again
                answer = call(f"/api/rating/{self.study.pk}/", {"votes": votes, "deal": len(cards) <= 12})
                acknowledged += [vote["card"] for vote in votes if answer["receipts"] == ["stored"]]
                cards = answer["hand"]["cards"] if "hand" in answer else cards[1:]
                if self.stop.is_set():
                    break
            deadline = deadline or (self.stop.is_set() and time.monotonic() + 30)
            time.sleep(THINK_SECONDS)
        return acknowledged

    def _tick(self, services: list[Service], *, start_more: bool) -> bool:
        """A second of supervising. True while jobs remain."""
        from django.db import DatabaseError, connection

        from annotations.jobs.models import ACTIVE, Job, Queue

        time.sleep(1)
        for service in services:
            service.keep_running()
        try:
            for queue in Queue.values:
                jobs = list(Job.objects.filter(queue=queue, state__in=ACTIVE).values_list("pk", "fraction", "lease"))
                before, since = self.progress.get(queue, (None, 0.0))
                if jobs and jobs == before:
                    self.longest_stall = max(self.longest_stall, time.monotonic() - since)
                else:
                    self.progress[queue] = jobs, time.monotonic()
                if not jobs and start_more:
                    self._start_job(queue)
        except DatabaseError:
            connection.close()
        if self.longest_stall > 300:
            raise AssertionError("A job has not moved for five minutes.")
        return any(jobs for jobs, _ in self.progress.values())

    def _start_job(self, queue: str) -> None:
        from django.core.files.base import ContentFile

        from annotations.catalogue.uploads import import_file
        from annotations.generation.runs import start_run, untrained_generator
        from annotations.generation.training import start_training
        from benchmarks.raters import title_pairs

        batch = self.study.batch
        if queue == "generate":
            start_run(batch=batch, generator=untrained_generator(batch=batch, method="rules"), user=None)
        elif queue == "train":
            start_training(batches=[batch], minutes=0.5, user=None)
        else:
            stamp = time.time_ns()
            text = "id,title\n" + "".join(f"{stamp}-{at},{old}\n" for at, (old, _) in enumerate(title_pairs(ROWS)))
            import_file(user=None, file=ContentFile(text.encode(), name="more.csv"))

    def _verify(self, acknowledged: set[str]) -> dict[str, Any]:
        from annotations.catalogue.models import Batch
        from annotations.generation.models import Generator, Run
        from annotations.jobs.models import Job
        from annotations.studies.models import Vote

        stored = [str(token) for token in Vote.objects.values_list("assignment__token", flat=True)]
        imports = Batch.objects.filter(name="more.csv", confirmed=True)
        models = Generator.objects.filter(method="model")
        faults = {
            "votes_lost": len(acknowledged - set(stored)),
            "votes_doubled": len(stored) - len(set(stored)),
            "jobs_unfinished": list(Job.objects.exclude(state="done").values_list("title", "error")),
            "imports_wrong": sum(not batch.ready or batch.products.count() != ROWS for batch in imports),
            "runs_wrong": sum(
                not run.total == run.rewrites.count() == run.batch.product_count for run in Run.objects.all()
            ),
            "models_missing": sum(not (model.ready and model.folder.is_dir()) for model in models),
        }
        if any(faults.values()):
            raise AssertionError(faults)
        return {
            "kills": KILLS,
            "votes_acknowledged": len(acknowledged),
            "jobs_finished": {"imports": len(imports), "runs": Run.objects.count() - 1, "trainings": len(models)},
            "longest_job_stall_s": round(self.longest_stall),
            **faults,
        }
