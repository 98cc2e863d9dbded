"""A run's changed titles as a reviewer sees them, and the filters that pick among them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

import rewriter
from annotations.catalogue.models import BatchImage, Product
from annotations.generation.models import Rewrite, Run
from annotations.generation.sources import read_products
from annotations.publishing.checks import Checks, Flag
from annotations.publishing.counts import count_states
from annotations.publishing.evidence import Evidence, Family, family_of
from annotations.publishing.models import Decision
from annotations.studies.models import Study

STATES = {"waiting": "Waiting", "approved": "Approved", "rejected": "Rejected", "": "All"}
ONLY = {"": "Any votes or checks", "good": "Voted Good", "down": "Voted down", "flagged": "Flagged by a check"}
PAGE_SIZE = 50
STRETCH = 2000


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
    votes: str = ""

    @property
    def family(self) -> Family:
        return family_of(self.group, self.sku, self.product.title)

    @property
    def state(self) -> str:
        return "waiting" if not self.decision else "approved" if self.decision.approved else "rejected"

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
        return count_states(self.run)

    def chunks(self, selection: Selection, *, after: int, size: int) -> Iterator[tuple[list[Proposal], int]]:
        """What the filter finds in each next stretch of the file, with the last product that was looked at."""
        rewrites = self._narrowed(selection)
        while after < self.ids.stop - 1:
            stretch, end = self._stretch(selection, after)
            ids = list(rewrites.filter(stretch).values_list("product_id", flat=True)[:size])
            after = ids[-1] if len(ids) == size else end
            yield [each for each in self._read(ids) if selection.only != "flagged" or each.flags], after

    def page(
        self, selection: Selection, *, after: int = 0, size: int = PAGE_SIZE, seconds: float = 2
    ) -> tuple[list[Proposal], int | None]:
        """One row for each family, and where the next page starts. A rare filter may not fill it in time."""
        if selection.state and not self.counts()[selection.state]:
            return [], None
        rows: dict[Family, Proposal] = {}
        deadline = time.monotonic() + seconds
        for found, last in self.chunks(selection, after=after, size=2 * PAGE_SIZE):
            for proposal in found:
                if proposal.family in rows:
                    rows[proposal.family].variants += 1
                elif len(rows) == size:
                    return self.to_show(list(rows.values())), proposal.id - 1
                else:
                    rows[proposal.family] = proposal
            variants_may_follow = found and found[-1].group and found[-1].id == last
            if time.monotonic() > deadline and last < self.ids[-1] and not variants_may_follow:
                return self.to_show(list(rows.values())), last
        return self.to_show(list(rows.values())), None

    @cached_property
    def ids(self) -> range:
        """From the first product that has a rewrite to the last."""
        ends = self.run.rewrites.values_list("product_id", flat=True).order_by("product_id")
        return range(ends.first() or 1, (ends.last() or 0) + 1)

    def mark_votes(self, proposals: list[Proposal]) -> None:
        voted = self.evidence.voted_among([each.id for each in proposals])
        marks = dict.fromkeys(voted.good.tolist(), "good") | dict.fromkeys(voted.down.tolist(), "down")
        for proposal in proposals:
            proposal.votes = marks.get(proposal.id, "")

    def to_show(self, proposals: list[Proposal]) -> list[Proposal]:
        """With their votes and pictures. This may read every study of the catalogue, so hold no lock."""
        self.mark_votes(proposals)
        images = BatchImage.objects.filter(batch=self.run.batch_id, source__in={each.image for each in proposals})
        pictures = dict(images.values_list("source", "picture"))
        for proposal in proposals:
            proposal.picture = pictures.get(proposal.image)
        return proposals

    def family(self, sku: str) -> list[Proposal]:
        """This product's proposal, then its variants'. Empty if the run kept its title."""
        products = self.run.batch.products
        if not (lead := products.filter(sku=sku).first()) or not (found := self._read([lead.pk])):
            return []
        if lead.group:
            variants = products.filter(group=lead.group, title=lead.title).exclude(pk=lead.pk)
            found += self._read(list(variants.values_list("pk", flat=True)))
        found[0].variants = len(found) - 1
        return found

    def _narrowed(self, selection: Selection) -> QuerySet[Rewrite]:
        rewrites, standing = self._rewrites, self._decisions.standing()
        own = standing.filter(
            sku=OuterRef("product__sku"), source=OuterRef("product__title"), proposal=OuterRef("text")
        )
        if selection.state == "waiting":
            # A scalar subquery is one index probe a row, where NOT EXISTS may read all decisions for each stretch.
            rewrites = rewrites.alias(ruled=Subquery(own.values("pk")[:1])).filter(ruled__isnull=True)
        elif selection.state:
            rewrites = rewrites.filter(Exists(own.filter(approved=selection.state == "approved")))
        for word in selection.search.casefold().split()[:8]:
            rewrites = rewrites.filter(Q(product__search__contains=word) | Q(product__category__icontains=word))
        if selection.confidence:
            rewrites = rewrites.filter(confidence__gte=selection.confidence)
        return rewrites

    def _stretch(self, selection: Selection, after: int) -> tuple[Q, int]:
        """As many of the next products as one quick query can look at, and the last id that this covers."""
        end = self.ids[-1]
        if selection.only in ("good", "down"):
            voted = getattr(self.evidence.voted, selection.only)
            rest = voted[voted.searchsorted(after, "right") :]
            ids = rest[:STRETCH].tolist()
            return Q(product_id__in=ids), ids[-1] if len(rest) > STRETCH else end
        if selection.state == "waiting" and not (selection.search or selection.confidence):
            end = min(max(after, self.ids.start) + STRETCH, end)
        return Q(product_id__gt=after, product_id__lte=end), end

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
