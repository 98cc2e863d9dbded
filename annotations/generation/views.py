from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import ADMINS, ANALYSTS, allow, signed_in
from annotations.catalogue.models import Batch, TextKind
from annotations.errors import Refusal
from annotations.generation.forms import RunForm, TrainForm
from annotations.generation.landing_pages import reading_of, start_reading
from annotations.generation.models import Generator, Method, Run
from annotations.generation.runs import delete_run, start_run
from annotations.generation.sources import health_of
from annotations.generation.training import delete_model, start_training
from annotations.paging import page_of
from rewriter.headlines.text import MOST_HEADLINES

CHART_WIDTH, CHART_HEIGHT = 560, 160


@allow(ANALYSTS)
def advice(request: HttpRequest, pk: int) -> HttpResponse:
    """The part of a batch's page that judges its titles and offers the generator that fits."""
    batch = get_object_or_404(Batch, pk=pk, ready=True)
    health = health_of(batch)
    form = RunForm(batch=batch)
    model = form.models.filter(batches__catalogue=batch.catalogue).order_by("-pk").first()
    wants_model = health.recommended == Method.MODEL
    form.initial["generator"] = f"model:{model.pk}" if wants_model and model else health.recommended
    context = {"batch": batch, "health": health, "form": form, "should_train": wants_model and not model}
    if batch.catalogue.kind == TextKind.HEADLINE:
        context["reading"] = reading_of(batch)
    return render(request, "generation/advice.html", context)


@allow(ADMINS)
@require_POST
def generate(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    form = RunForm(request.POST, batch=batch)
    if not form.is_valid():
        if "per_ad" in form.errors:
            raise Refusal(f"Ask for 1 to {MOST_HEADLINES} headlines for each ad.")
        raise Refusal("Choose one of the generators in the list.")
    per_ad = form.cleaned_data.get("per_ad") or 1
    return redirect(start_run(batch=batch, generator=form.chosen(), per_ad=per_ad, user=signed_in(request)))


@allow(ADMINS)
@require_POST
def read_pages(request: HttpRequest, pk: int) -> HttpResponse:
    start_reading(batch=(batch := get_object_or_404(Batch, pk=pk)), user=signed_in(request))
    return redirect(batch)


@allow(ANALYSTS)
def run(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("batch", "generator", "job"), pk=pk)
    kept = "kept" in request.GET
    rewrites = run.rewrites.filter(changed=not kept).select_related("product").order_by("product_id")
    page = page_of(request, rewrites, count=run.total - run.changed if kept else run.changed)
    return render(request, "generation/run.html", {"run": run, "page": page, "kept": kept})


@allow(ADMINS)
@require_POST
def remove_run(request: HttpRequest, pk: int) -> HttpResponse:
    delete_run(run=(run := get_object_or_404(Run, pk=pk)), user=signed_in(request))
    messages.success(request, f"The {run.generator.kind}s are deleted.")
    return redirect(run.batch)


@allow(ANALYSTS)
def generators(request: HttpRequest) -> HttpResponse:
    models = Generator.objects.filter(method=Method.MODEL).select_related("job").defer("losses").order_by("-pk")
    return render(request, "generation/generators.html", {"page": page_of(request, models)})


@allow(ADMINS)
def train(request: HttpRequest) -> HttpResponse:
    form = TrainForm(request.POST or None, initial={"batches": request.GET.getlist("batch")})
    if form.is_valid():
        try:
            return redirect(start_training(**form.cleaned_data, user=signed_in(request)))
        except Refusal as error:
            form.add_error(None, str(error))
    return render(request, "generation/train.html", {"form": form})


@allow(ANALYSTS)
def generator(request: HttpRequest, pk: int) -> HttpResponse:
    generator = get_object_or_404(Generator, pk=pk)
    context = {"generator": generator, "curve": _curve(generator.losses)}
    return render(
        request, "generation/loss.html" if "HX-Request" in request.headers else "generation/generator.html", context
    )


def _curve(losses: list[list[float]]) -> dict[str, Any] | None:
    if len(losses) < 2:
        return None
    steps, highest = losses[-1][0], max(loss for _, loss in losses) or 1
    points = (f"{step / steps * CHART_WIDTH:.1f},{(1 - loss / highest) * CHART_HEIGHT:.1f}" for step, loss in losses)
    return {"points": " ".join(points), "steps": steps, "highest": highest, "latest": losses[-1][1]}


@allow(ADMINS)
@require_POST
def remove_generator(request: HttpRequest, pk: int) -> HttpResponse:
    delete_model(generator=get_object_or_404(Generator, pk=pk), user=signed_in(request))
    messages.success(request, "The model is deleted.")
    return redirect("generation:generators")
