from django.db import models
from django.urls import reverse

from annotations.accounts.models import User
from annotations.catalogue.models import Catalogue
from annotations.jobs.models import Job
from annotations.leftovers import owned_by
from annotations.publishing.models import Release


class Stage(models.TextChoices):
    SPLITTING = "splitting", "Splitting the products"
    READY = "ready", "Not started"
    FIRST = "first", "In its first period"
    SECOND = "second", "In its second period"
    ENDED = "ended", "Ended"


class Experiment(models.Model):
    """An online test. Both groups keep their titles for a first period; in a second, the test group has rewrites."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="experiments")
    name = models.CharField(max_length=200)
    seed = models.PositiveIntegerField()
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.SPLITTING)
    first = models.ForeignKey(Release, models.RESTRICT, related_name="+")
    second = models.ForeignKey(Release, models.RESTRICT, related_name="+")
    balance = models.JSONField(default=dict, help_text="Each group's products, units, rewrites and past traffic.")
    results = models.JSONField(null=True, help_text="Table 5, once both reports are read.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    first_at = models.DateTimeField(null=True)
    second_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiments:experiment", args=[self.pk])


class Member(models.Model):
    experiment = owned_by(Experiment, "members")
    sku = models.TextField()
    unit = models.PositiveIntegerField(help_text="What was randomised: shared by a product's variants.")
    test = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experiment", "sku"], name="one_member_a_product")]


class Period(models.TextChoices):
    PAST = "past", "Before the experiment"
    FIRST = "first", "First period"
    SECOND = "second", "Second period"


class Report(models.Model):
    """An uploaded ad report. The newest of its period that is ready counts."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="reports")
    period = models.CharField(max_length=8, choices=Period)
    name = models.CharField(max_length=255)
    file = models.FileField(blank=True, help_text="Kept only until it is read.")
    mapping = models.JSONField(default=dict, help_text="The admin's choice of columns.")
    ready = models.BooleanField(default=False)
    coverage = models.JSONField(default=dict, help_text="Its rows, matches, dates and optional columns.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class Traffic(models.Model):
    """A report's totals for one product in one country and currency."""

    report = owned_by(Report, "traffic", db_index=True)
    sku = models.TextField()
    country = models.TextField(blank=True)
    currency = models.TextField(blank=True)
    impressions = models.FloatField()
    clicks = models.FloatField()
    cost = models.FloatField()
    conversions = models.FloatField()
    buyers = models.FloatField()
