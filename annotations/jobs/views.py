from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotations.accounts.access import ADMINS, ANALYSTS, allow
from annotations.jobs.control import cancel_job, retry_job
from annotations.jobs.models import Job
from annotations.paging import page_of


@allow(ADMINS)
def jobs(request: HttpRequest) -> HttpResponse:
    return render(
        request, "jobs/list.html", {"page": page_of(request, Job.objects.filter(parent=None).order_by("-pk"))}
    )


@allow(ANALYSTS)
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by jobs/progress.html. The page reloads to show the result once the job has ended."""
    job = get_object_or_404(Job, pk=pk, parent=None)
    return render(request, "jobs/meter.html", {"job": job}) if job.is_active else HttpResponseClientRefresh()


@allow(ADMINS)
@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_job(job=(job := get_object_or_404(Job, pk=pk, parent=None)))
    return redirect(job.url)


@allow(ADMINS)
@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    retry_job(job=(job := get_object_or_404(Job, pk=pk, parent=None)))
    return redirect(job.url)
