"""The workers and the sweeper that `up` runs, restarts and never leaves behind."""

import multiprocessing
import os
import sys
import threading
import time
import warnings
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import NoReturn

SWEEPER = "sweeper"
NICENESS = {"io": 5, "generate": 10, "train": 15, SWEEPER: 5}  # voting comes first


class Children:
    def __init__(self) -> None:
        self._running: dict[str, BaseProcess] = {}

    def __enter__(self) -> "Children":
        for name in NICENESS:
            self._start(name)
        return self

    def __exit__(self, *_: object) -> None:
        # A job's state is in the database, so there is nothing for a child to finish.
        for child in self._running.values():
            child.kill()
        for child in self._running.values():
            child.join()

    def keep_alive(self) -> NoReturn:
        while True:
            time.sleep(1)
            for name, child in list(self._running.items()):
                if not child.is_alive():
                    print(f"The {name} process ended with code {child.exitcode}; restarting it.", file=sys.stderr)
                    self._start(name)

    def _start(self, name: str) -> None:
        child = multiprocessing.get_context("spawn").Process(target=_serve, args=[name], name=name)
        child.start()
        self._running[name] = child


def _serve(name: str) -> None:
    if os.name == "posix":
        os.setsid()  # Ctrl-C is for the parent alone
        os.nice(NICENESS[name])
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if name == SWEEPER:
        from django.core.management import execute_from_command_line

        execute_from_command_line(["titlelab", "sweep"])
    else:
        from evalsite.celery import app

        warnings.filterwarnings("ignore", "You're running the worker with superuser")  # about pickles; we accept none
        app.start(["--quiet", "worker", "--pool=solo", f"--queues={name}", "--without-gossip", "--without-mingle"])


def _end_with_parent() -> None:
    """Covers the parent's `kill -9`, which no handler of its own can."""
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
