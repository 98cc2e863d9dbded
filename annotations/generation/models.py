from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from annotations.accounts.models import User
from annotations.catalogue.models import Batch, Product, TextKind
from annotations.jobs.models import Job
from annotations.leftovers import owned_by, unchecked_key


class Method(models.TextChoices):
    RULES = "rules", "Rules"
    COMPLETE = "complete", "Complete from columns"
    MODEL = "model", "Trained model"
    COLUMN = "column", "Column of the file"


class Generator(models.Model):
    """A source of titles."""

    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=16, choices=TextKind, default=TextKind.TITLE)
    method = models.CharField(max_length=16, choices=Method)
    column = models.TextField(blank=True)
    ready = models.BooleanField(default=False)
    folder_name = models.CharField(max_length=64, blank=True)
    batches = models.ManyToManyField(Batch, related_name="+", help_text="What it was trained on.")
    minutes = models.FloatField(null=True, help_text="The training budget.")
    losses = models.JSONField(default=list, help_text="[step, loss] through training.")
    card = models.JSONField(default=dict, help_text="The model folder's description of itself.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "method", "column"], condition=~models.Q(method="model"), name="one_untrained_generator"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("generation:generator", args=[self.pk])

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT, "models", self.folder_name)


class RunQuerySet(models.QuerySet["Run"]):
    def listed(self) -> "RunQuerySet":
        return self.select_related("generator", "job").order_by("-pk")


class Run(models.Model):
    """One generator's titles for one batch."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="runs")
    generator = models.ForeignKey(Generator, models.PROTECT, related_name="runs")
    version = models.CharField(max_length=100, blank=True, help_text="The generator's version when it ran.")
    per_ad = models.PositiveSmallIntegerField(default=1, help_text="The most headlines for each search ad.")
    device = models.CharField(max_length=100, blank=True)
    ready = models.BooleanField(default=False)
    total = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return self.generator.name

    def get_absolute_url(self) -> str:
        return reverse("generation:run", args=[self.pk])


class Rewrite(models.Model):
    run = owned_by(Run, "rewrites")
    # Deleting a batch removes its runs too. Unchecked, Django need not load every product to find that out.
    product = unchecked_key(Product, "rewrites")
    text = models.TextField()
    changed = models.BooleanField()
    confidence = models.FloatField(null=True)
    reason = models.TextField(blank=True)
    runners_up = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "product"], name="one_rewrite_a_product")]


class PageReading(models.Model):
    """The latest request to read a batch's landing pages."""

    batch = models.OneToOneField(Batch, models.CASCADE, related_name="page_reading")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")


class LandingPage(models.Model):
    """What an ad's landing page says, or why it could not be read."""

    batch = owned_by(Batch, "landing_pages")
    product = models.OneToOneField(Product, models.DO_NOTHING, related_name="landing_page", db_constraint=False)
    url = models.TextField(blank=True)
    digest = models.CharField(max_length=32, help_text="Of the URL, which may be too long to index.")
    text = models.TextField(blank=True, help_text="Its title, description and headings, one to a line.")
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["batch", "digest"])]
