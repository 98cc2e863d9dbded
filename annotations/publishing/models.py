from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from annotations.accounts.models import User
from annotations.catalogue.models import Batch, Catalogue
from annotations.generation.models import Run
from annotations.jobs.models import Job
from annotations.leftovers import owned_by, unchecked_key


class Action(models.TextChoices):
    APPROVE = "approve"
    REJECT = "reject"
    CLEAR = "clear"


class Ruling(models.Model):
    """One act of one admin, on one product with its variants or on all that a filter finds."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="rulings")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="rulings")
    generator = models.TextField(blank=True, help_text="Its name and version, as the run may be deleted.")
    action = models.CharField(max_length=8, choices=Action)
    basis = models.TextField(help_text="On what grounds, in words.")
    selection = models.JSONField(null=True, help_text="The filter of a bulk ruling.")
    outcome = models.JSONField(default=dict, help_text="Products `decided`, and those held back, by reason.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class DecisionQuerySet(models.QuerySet["Decision"]):
    def standing(self) -> "DecisionQuerySet":
        return self.filter(ended_by=None)

    def approvals(self) -> "DecisionQuerySet":
        return self.standing().filter(approved=True)

    def fresh(self) -> "DecisionQuerySet":
        """In a query on products: the product's decisions, unless the merchant has changed its title since."""
        title = OuterRef("title")
        came_back = Decision.objects.filter(
            catalogue=OuterRef("catalogue"),
            sku=OuterRef("sku"),
            original=OuterRef("original"),
            released=True,
            text=OuterRef(title),
        )
        known = Q(source=title) | Q(text=title) | Q(original=title) | Exists(came_back)
        return self.filter(known, sku=OuterRef("sku"))

    def came_back(self) -> "DecisionQuerySet":
        """In a query on products: the decision whose released text the product now bears as its title."""
        return self.filter(released=True, sku=OuterRef("sku"), text=OuterRef("title")).order_by("-pk")[:1]


class Decision(models.Model):
    """A rewrite approved or rejected. Its texts never change: a later ruling ends it."""

    catalogue = owned_by(Catalogue, "decisions")
    sku = models.TextField()
    source = models.TextField(help_text="The title that was rewritten.")
    original = models.TextField(help_text="The merchant's own title: the source, unless that was one of ours.")
    proposal = models.TextField(help_text="What the generator wrote.")
    text = models.TextField(help_text="The proposal, or an admin's edit of it.")
    further = models.JSONField(default=list, help_text="An ad's further headlines.")
    approved = models.BooleanField()
    released = models.BooleanField(default=False, help_text="A release has held it, so it may return in an upload.")
    ruling = unchecked_key(Ruling)
    ended_by = unchecked_key(Ruling, null=True)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["catalogue", "sku"]),
            models.Index(fields=["ruling"], name="decision_made"),
            models.Index(fields=["ended_by"], name="decision_ended", condition=Q(ended_by__isnull=False)),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["catalogue", "sku"], condition=Q(approved=True, ended_by=None), name="one_approval_a_product"
            )
        ]

    @property
    def edited(self) -> bool:
        return self.text != self.proposal


def protect_unless_sample(collector: Any, field: Any, releases: Any, using: str) -> None:
    """A release's files need an upload, so it keeps its batch. The sample can always be removed."""
    own = releases.filter(catalogue__is_sample=False)
    if own:
        models.PROTECT(collector, field, own, using)
    models.SET_NULL(collector, field, releases, using)


class Release(models.Model):
    """A named set of approved titles that never changes."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=250)
    batch = models.ForeignKey(Batch, protect_unless_sample, null=True, related_name="+", help_text="The newest then.")
    label_slot = models.PositiveSmallIntegerField(null=True, help_text="The custom label that marks the groups.")
    title_count = models.PositiveIntegerField(default=0)
    ready = models.BooleanField(default=False)
    live = models.BooleanField(default=False, help_text="The catalogue's feed URLs serve it.")
    held_by = models.TextField(blank=True, help_text="The running experiment for whose sake it must stay live.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["catalogue", "name"], name="one_release_a_name"),
            models.UniqueConstraint(fields=["catalogue"], condition=Q(live=True), name="one_live_release"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("publishing:release", args=[self.pk])


class Entry(models.Model):
    """A product's place in a release: an approved title, an experiment's label, or both."""

    release = owned_by(Release, "entries")
    sku = models.TextField()
    decision = unchecked_key(Decision, "entries", null=True)
    label = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "sku"], name="one_entry_a_product")]


class IdMap(models.Model):
    """An upload that tells the ad platform's ids of a catalogue's products. The newest that is ready applies."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="id_maps")
    name = models.CharField(max_length=255)
    rows = models.PositiveIntegerField()
    matches = models.JSONField(help_text="Rows by what they were matched on.")
    unmatched = models.JSONField(help_text="The first few ids that matched no product.")
    ready = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def matched(self) -> int:
        return sum(self.matches.values())


class PlatformId(models.Model):
    id_map = owned_by(IdMap, "ids")
    sku = models.TextField()
    value = models.TextField()
    suffix = models.TextField(blank=True, help_text="What the platform's title adds for a variant, as in ' - Red'.")

    class Meta:
        indexes = [models.Index(fields=["id_map", "sku"])]


class FeedUrl(models.Model):
    """A secret address that serves one file of the live release. Only the secret's hash is stored."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="feed_urls")
    file = models.CharField(max_length=32)
    digest = models.CharField(max_length=64, unique=True)
    fetched_at = models.DateTimeField(null=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
