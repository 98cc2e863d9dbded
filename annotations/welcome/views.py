from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotations.accounts.access import ADMINS, EVERYONE, allow, signed_in
from annotations.catalogue.models import Batch
from annotations.studies.models import Study, StudyState
from annotations.studies.seats import seat_rater
from annotations.welcome.sample import remove_sample, sample_job, sample_study, start_sample


@allow(EVERYONE)
@ensure_csrf_cookie
def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context: dict[str, object] = {"own_studies": Study.objects.filter(seats__rater=user).order_by("-pk")}
    if user.sees_results:
        context |= {
            "studies": Study.objects.listed()[:10],
            "batch": Batch.objects.filter(ready=True, catalogue__is_sample=False).order_by("pk").last(),
            "has_sample": sample_job() is not None,
        }
    return render(request, "welcome/home.html", context)


@allow(ADMINS)
def sample(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        start_sample(user=signed_in(request))
        if (study := sample_study()) and study.state == StudyState.OPEN:
            seat_rater(study=study, rater=signed_in(request))
        return redirect("welcome:sample")
    job, study = sample_job(), sample_study()
    if job and (job.is_active or job.can_retry):
        return render(request, "welcome/sample.html", {"job": job})
    if study and study.seats.filter(rater=signed_in(request)).exists():
        return redirect("studies:rate", study.pk)
    return redirect(study or "welcome:home")


@allow(ADMINS)
@require_POST
def remove(request: HttpRequest) -> HttpResponse:
    remove_sample(user=signed_in(request), confirmation=request.POST.get("confirmation", ""))
    messages.success(request, "The sample is removed.")
    return redirect("welcome:home")
