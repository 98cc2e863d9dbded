import socket
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotations.jobs.control import start_job
from annotations.jobs.models import Worker


def test_status_shows_live_workers_and_waiting_jobs(admin, client, client_of):
    for name, age in [("here", 0), ("lost", 60)]:
        Worker.objects.create(name=name, duties=["train"], device=name, seen_at=timezone.now() - timedelta(seconds=age))
    start_job(kind="train", queue="train", subject_id=0, title="", url="/", user=None)
    health = client.get("/healthz").json()
    assert (health["database"], health["broker"], health["sweeper"], health["devices"]) == (True, True, False, ["here"])
    assert health["queues"][-1] == {"name": "train", "workers": 1, "running": 0, "waiting": 1}
    assert "No sweeper is running" in client_of(admin).get("/status/").text


def test_alive_asks_only_about_this_machine(db):
    Worker.objects.create(name="elsewhere 1", duties=["io"], seen_at=timezone.now())
    with pytest.raises(CommandError, match="No worker"):
        call_command("alive")
    Worker.objects.create(name=f"{socket.gethostname()} 1", duties=["io"], seen_at=timezone.now())
    call_command("alive")
