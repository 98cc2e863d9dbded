from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from annotations.accounts.access import ADMINS, PUBLIC, allow
from annotations.operations.status import read_status


@allow(PUBLIC)
def healthz(request: HttpRequest) -> HttpResponse:
    """503 only without the database: raters can vote while the broker or a worker is away."""
    status = read_status()
    body = {
        "database": status.database_ok,
        "broker": status.broker_ok,
        "sweeper": status.sweeper_ok,
        "devices": sorted({worker.device for worker in status.workers}),
        "queues": [asdict(queue) for queue in status.queues],
    }
    return JsonResponse(body, status=200 if status.database_ok else 503)


@allow(ADMINS)
def status(request: HttpRequest) -> HttpResponse:
    return render(request, "operations/status.html", {"status": read_status()})
