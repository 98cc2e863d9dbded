"""Approving, rejecting and editing rewrites, one by one or by filter."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

from django.db import transaction
from django.urls import reverse

from annotations.accounts.models import User
from annotations.bulk import insert_rows, refresh_statistics
from annotations.catalogue.models import Catalogue
from annotations.errors import Refusal
from annotations.generation.models import Run
from annotations.generation.runs import start_run
from annotations.jobs.control import start_job_on
from annotations.jobs.models import ACTIVE, Queue
from annotations.jobs.work import Work
from annotations.publishing.models import Action, Decision, Ruling
from annotations.publishing.platforms import newest_batch
from annotations.publishing.proposals import Proposal, Review, Selection
from annotations.studies.models import Study
from rewriter.cleaning import clean_title
from rewriter.headlines.text import MOST_HEADLINES

HELD_BACK = {
    "voted_down": "voted down",
    "harmed": "in a category that shows harm",
    "flagged": "flagged by a check",
    "edited": "with an edited title already",
}

_CHUNK = 2000
_COLUMNS = (
    "catalogue_id",
    "sku",
    "source",
    "original",
    "proposal",
    "text",
    "further",
    "approved",
    "released",
    "ruling_id",
)


def lock_catalogue(pk: int) -> None:
    """Rulings and releases take turns, so a product never has two approved titles or a catalogue two live releases."""
    if not Catalogue.objects.select_for_update(no_key=True).filter(pk=pk):
        raise Refusal("This catalogue has just been deleted.")


@transaction.atomic
def decide(*, review: Review, sku: str, action: str, texts: Sequence[str] = (), user: User) -> Ruling:
    """On one product and its variants. `texts` is an edit: the title, or an ad's headlines, best first."""
    lock_catalogue(review.run.batch.catalogue_id)
    if not (family := review.family(sku)):
        raise Refusal(f"This run has no new title for the product “{sku[:100]}”.")
    lead, chosen, held = family[0], [], Counter[str]()
    if action == Action.APPROVE:
        texts = _valid(texts or [lead.shown, *lead.shown_further], review)
    for member in family:
        if action != Action.APPROVE:
            chosen.append((member, [member.text]))
        elif member.text == lead.text:
            chosen.append((member, list(texts)))
        elif texts[0] != lead.text:  # this variant's title names its own size or colour, which an edit would lose
            held["edited"] += 1
        elif review.checks.holds_back(member.text, member.product):
            held["flagged"] += 1
        else:
            chosen.append((member, [member.text, *member.shown_further]))
    ruling = _ruling(review.run, action, "One by one", user, outcome={"decided": len(chosen), **held})
    _record(ruling, chosen)
    return ruling


def _valid(texts: Sequence[str], review: Review) -> list[str]:
    cleaned = list(dict.fromkeys(filter(None, map(clean_title, texts))))
    checks = review.checks
    if not cleaned:
        raise Refusal("The title is empty.")
    if len(cleaned) > (most := MOST_HEADLINES if checks.headlines else 1):
        raise Refusal(f"An ad holds {most} headlines." if checks.headlines else "A product has one title.")
    for text in cleaned:
        if (length := checks.length(text)) > checks.limit:
            raise Refusal(f"“{text[:40]}…” has {length:,} characters, and the limit is {checks.limit}. Shorten it.")
    return cleaned


def decide_all(*, review: Review, action: str, selection: Selection, user: User) -> Ruling:
    """Start a job on all that the filter finds. Approval takes only waiting titles, and needs a study's support."""
    run, study = review.run, review.study
    if not run.ready:
        raise Refusal("The titles are still being written.")
    basis = "By filter"
    if action == Action.APPROVE:
        selection = replace(selection, state="waiting")
        if not study:
            raise Refusal("Approving in bulk needs a study of these titles. Create one, or approve one by one.")
        if selection.only == "good":
            basis = f"Voted Good in {study}"
        elif review.evidence.verdict == "better":
            basis = f"{study} showed a win; confidence {selection.confidence:.0%} or more"
        else:
            raise Refusal(
                f"{study} has not shown a win overall, so only the titles voted Good can be approved in bulk."
            )
    harmed = review.evidence.harmed if action == Action.APPROVE and selection.only != "good" else []
    stored = {"filter": asdict(selection), "study": study and study.pk, "harmed": harmed}
    url, title = reverse("publishing:review", args=[run.pk]), f"{action.capitalize()} {run.generator.kind}s by {run}"
    with transaction.atomic():
        lock_catalogue(run.batch.catalogue_id)
        check_no_ruling_runs(run.batch.catalogue)
        ruling = _ruling(run, action, basis, user, selection=stored)
        start_job_on(ruling, kind="ruling", queue=Queue.IO, title=title, url=url, user=user)
    return ruling


def continue_ruling(work: Work) -> bool:
    ruling = Ruling.objects.filter(pk=work.subject_id).first()
    if not ruling or not ruling.selection:
        return True
    study = Study.objects.filter(pk=ruling.selection["study"]).first()
    if not ruling.run or (ruling.selection["study"] and not study):
        raise Refusal("The run or its study has been deleted. What was decided until then stays.")
    review, outcome = Review(ruling.run, study), Counter(ruling.outcome)
    selection, harmed = Selection(**ruling.selection["filter"]), set(ruling.selection["harmed"])
    seen = Ruling.objects.filter(catalogue=ruling.catalogue_id).order_by("pk").values_list("pk", flat=True)
    newest = seen.last()
    for found, after in review.chunks(selection, after=work.cursor.get("after", 0), size=_CHUNK):
        chosen = []
        review.mark_votes(found)
        for each in found:
            if ruling.action != Action.APPROVE:
                if each.state != ("rejected" if ruling.action == Action.REJECT else "waiting"):
                    chosen.append((each, [each.text]))
            elif reason := _reason_to_hold(each, harmed):
                outcome[reason] += 1
            else:
                chosen.append((each, [each.text, *each.shown_further]))
        outcome["decided"] += len(chosen)
        with transaction.atomic():
            lock_catalogue(ruling.catalogue_id)
            if seen.last() != newest:  # an admin ruled while this stretch was being checked: read it again
                return False
            with work.commit(fraction=(after - review.ids.start + 1) / len(review.ids), after=after):
                _record(ruling, chosen)
                Ruling.objects.filter(pk=ruling.pk).update(outcome=outcome)
        if outcome["decided"] == len(chosen) > 0:
            refresh_statistics(Decision)
        if work.should_yield():
            return False
    refresh_statistics(Decision)
    return True


def _reason_to_hold(proposal: Proposal, harmed: set[str]) -> str:
    if proposal.votes == "down":
        return "voted_down"
    if proposal.product.category.strip() in harmed:
        return "harmed"
    if proposal.rival and proposal.rival.edited and proposal.rival.source == proposal.product.title:
        return "edited"
    return "flagged" if proposal.review.checks.holds_back(proposal.text, proposal.product) else ""


@transaction.atomic
def withdraw(*, decision: Decision, user: User) -> None:
    """Take a decision back, also when its run is gone. Releases that hold it stay as they are."""
    lock_catalogue(decision.catalogue_id)
    ruling = Ruling.objects.create(
        catalogue=decision.catalogue, action=Action.CLEAR, basis="One by one", created_by=user
    )
    if not Decision.objects.standing().filter(pk=decision.pk).update(ended_by=ruling):
        raise Refusal("This decision has been withdrawn or replaced already.")


def check_no_ruling_runs(catalogue: Catalogue) -> None:
    if catalogue.rulings.filter(selection__isnull=False, job__state__in=ACTIVE).exists():
        raise Refusal("Titles are being approved or rejected in bulk. Wait until that has finished.")


def _ruling(run: Run, action: str, basis: str, user: User, **fields: object) -> Ruling:
    generator = f"{run} ({run.version})"
    return Ruling.objects.create(
        catalogue=run.batch.catalogue,
        run=run,
        generator=generator,
        action=action,
        basis=basis,
        created_by=user,
        **fields,
    )


def _record(ruling: Ruling, chosen: Sequence[tuple[Proposal, list[str]]]) -> None:
    approved = ruling.action == Action.APPROVE
    ended = [each.pk for one, _ in chosen for each in (one.decision, approved and one.rival) if each]
    Decision.objects.standing().filter(pk__in=ended).update(ended_by=ruling)
    if ruling.action != Action.CLEAR:
        rows = (
            (
                ruling.catalogue_id,
                one.sku,
                one.product.title,
                one.original,
                one.text,
                text,
                json.dumps(further),
                approved,
                False,
                ruling.pk,
            )
            for one, (text, *further) in chosen
        )
        insert_rows(Decision, _COLUMNS, rows)


@transaction.atomic
def rewrite_the_rest(*, study: Study, user: User) -> Run:
    """The study's generator on the whole of the catalogue's newest batch. A run that exists is used again."""
    tested, batch = study.candidate, newest_batch(study.batch.catalogue)
    lock_catalogue(batch.catalogue_id)
    if tested.batch_id == batch.pk:
        return tested
    runs = batch.runs.filter(generator=tested.generator).order_by("pk")
    found = runs.filter(ready=True).last() or runs.filter(job__state__in=ACTIVE).last()
    return found or start_run(batch=batch, generator=tested.generator, user=user, per_ad=tested.per_ad)
