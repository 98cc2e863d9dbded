"""A run's changed titles as a reviewer sees them, and the filters that pick among them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

import rewriter
from annotations.catalogue.models import BatchImage, Product
from annotations.generation.models import Rewrite, Run
from annotations.generation.sources import read_products
from annotations.publishing.checks import Checks, Flag
from annotations.publishing.evidence import Evidence, Family, family_of
from annotations.publishing.models import Decision
from annotations.studies.models import Study

STATES = {"waiting": "Waiting", "approved": "Approved", "rejected": "Rejected", "": "All"}
ONLY = {"": "Any votes or checks", "good": "Voted Good", "down": "Voted down", "flagged": "Flagged by a check"}
PAGE_SIZE = 50
SEARCH_SECONDS = 2


@dataclass(frozen=True)
class Selection:
    state: str = ""
    only: str = ""
    search: str = ""
    confidence: float = 0.0


@dataclass
class Proposal:
    """`decision` stands on this very rewrite. `rival` is the product's approved title, if that is another."""

    review: "Review"
    id: int  # the product's
    sku: str
    group: str
    image: str
    text: str
    further: list[str]
    confidence: float | None
    product: rewriter.Product
    original: str
    decision: Decision | None
    rival: Decision | None
    variants: int = 0
    picture: str | None = None

    @property
    def family(self) -> Family:
        return family_of(self.group, self.sku, self.product.title)

    @property
    def state(self) -> str:
        return "waiting" if not self.decision else "approved" if self.decision.approved else "rejected"

    @property
    def votes(self) -> str:
        evidence = self.review.evidence
        return "down" if self.family in evidence.down else "good" if self.family in evidence.good else ""

    @property
    def shown(self) -> str:
        return self.decision.text if self.decision else self.text

    @cached_property
    def shown_further(self) -> list[str]:
        """Of an ad's further headlines, those that pass every check, until an admin chooses others."""
        if self.decision and self.decision.approved:
            return self.decision.further
        return [text for text in self.further if not self.review.checks.holds_back(text, self.product)]

    @cached_property
    def flags(self) -> list[Flag]:
        return [
            flag for text in (self.shown, *self.shown_further) for flag in self.review.checks.flags(text, self.product)
        ]


@dataclass
class Review:
    run: Run
    study: Study | None = None
    evidence: Evidence = field(init=False)
    checks: Checks = field(init=False)

    def __post_init__(self) -> None:
        self.evidence, self.checks = Evidence(self.run, self.study), Checks.of(self.run.batch)
        self._decisions = Decision.objects.filter(catalogue=self.run.batch.catalogue_id)
        self._rewrites = self.run.rewrites.filter(changed=True).order_by("product_id")

    def counts(self) -> dict[str, int]:
        """Products by state."""
        decided = {state: Count("pk", filter=Q(self._is(state))) for state in ("approved", "rejected")}
        counts = self._rewrites.aggregate(**decided)
        return {"waiting": self.run.changed - sum(counts.values()), **counts}

    def chunks(self, selection: Selection, *, after: int, size: int) -> Iterator[tuple[list[Proposal], int]]:
        """What the filter finds in each next stretch of the file, with the last product that was looked at."""
        rewrites = self._rewrites
        if selection.state == "waiting":
            rewrites = rewrites.filter(~self._is("decided"))
        elif selection.state:
            rewrites = rewrites.filter(self._is(selection.state))
        for word in selection.search.casefold().split()[:8]:
            rewrites = rewrites.filter(Q(product__search__contains=word) | Q(product__category__icontains=word))
        if selection.confidence:
            rewrites = rewrites.filter(confidence__gte=selection.confidence)
        voted = (
            {"good": self.evidence.good, "down": self.evidence.down}[selection.only]
            if selection.only in ("good", "down")
            else None
        )
        fields = ("product_id", "product__group", "product__sku", "product__title")
        while rows := list(rewrites.filter(product_id__gt=after).values_list(*fields)[:size]):
            after = rows[-1][0]
            found = self._read([pk for pk, *names in rows if voted is None or family_of(*names) in voted])
            yield [each for each in found if selection.only != "flagged" or each.flags], after

    def page(self, selection: Selection, *, after: int = 0) -> tuple[list[Proposal], int | None]:
        """One row for each family, and where the next page starts. A rare filter may give a short page."""
        rows: dict[Family, Proposal] = {}
        deadline = time.monotonic() + SEARCH_SECONDS
        for found, last in self.chunks(selection, after=after, size=1000 if selection.only else 200):
            for proposal in found:
                if proposal.family in rows:
                    rows[proposal.family].variants += 1
                elif len(rows) == PAGE_SIZE:
                    return self._pictured(list(rows.values())), proposal.id - 1
                else:
                    rows[proposal.family] = proposal
            if time.monotonic() > deadline:
                return self._pictured(list(rows.values())), last
        return self._pictured(list(rows.values())), None

    def family(self, sku: str) -> list[Proposal]:
        """This product's proposal, then its variants'. Empty if the run kept its title."""
        products = self.run.batch.products
        if not (lead := products.filter(sku=sku).first()) or not (found := self._read([lead.pk])):
            return []
        if lead.group:
            variants = products.filter(group=lead.group, title=lead.title).exclude(pk=lead.pk)
            found += self._read(list(variants.values_list("pk", flat=True)))
        found[0].variants = len(found) - 1
        return self._pictured(found)

    def _is(self, state: str) -> Exists:
        standing = self._decisions.standing().filter(
            sku=OuterRef("product__sku"), source=OuterRef("product__title"), proposal=OuterRef("text")
        )
        return Exists(standing if state == "decided" else standing.filter(approved=state == "approved"))

    def _read(self, ids: list[int]) -> list[Proposal]:
        if not ids:
            return []
        fields = ("product_id", "product__sku", "product__group", "product__image", "text", "runners_up", "confidence")
        rewrites: QuerySet[Rewrite] = self._rewrites.filter(product_id__in=ids)
        rows = list(rewrites.values_list(*fields))
        products = read_products(Product.objects.filter(pk__in=ids), limit=len(ids))
        history: dict[str, list[Decision]] = {}
        relevant = self._decisions.filter(Q(ended_by=None) | Q(released=True), sku__in=[row[1] for row in rows])
        for decision in relevant.order_by("-pk"):
            history.setdefault(decision.sku, []).append(decision)
        proposals = []
        for pk, sku, group, image, text, further, confidence in rows:
            product, past = products[pk], history.get(sku, [])
            standing = [each for each in past if each.ended_by_id is None]
            own = next((each for each in standing if (each.source, each.proposal) == (product.title, text)), None)
            rival = next((each for each in standing if each.approved and each is not own), None)
            original = next(
                (each.original for each in past if each.released and each.text == product.title), product.title
            )
            further = further if self.checks.headlines else []  # a title's runners-up are not published
            proposals.append(
                Proposal(self, pk, sku, group, image, text, further, confidence, product, original, own, rival)
            )
        return proposals

    def _pictured(self, proposals: list[Proposal]) -> list[Proposal]:
        images = BatchImage.objects.filter(batch=self.run.batch_id, source__in={each.image for each in proposals})
        pictures = dict(images.values_list("source", "picture"))
        for proposal in proposals:
            proposal.picture = pictures.get(proposal.image)
        return proposals
