from django.db import models
from django.urls import reverse

from annotations.accounts.models import User
from annotations.jobs.models import Job


class TextKind(models.TextChoices):
    TITLE = "title", "Product titles"
    HEADLINE = "headline", "Search-ad headlines"


class Catalogue(models.Model):
    """One shop."""

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=16, choices=TextKind, default=TextKind.TITLE)
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Batch(models.Model):
    """One unchanging upload. Its products stay invisible until it is ready."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=255)
    ready = models.BooleanField(default=False)
    product_count = models.PositiveIntegerField(default=0)
    attribute_names = models.JSONField(default=list, help_text="The headers of the columns kept as attributes.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("catalogue:batch", args=[self.pk])


class Picture(models.Model):
    """A checked image in web size. Equal images are stored once."""

    digest = models.CharField(max_length=64, primary_key=True)


class Product(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="products")
    sku = models.TextField(help_text="The shop's own id.")
    title = models.TextField()
    brand = models.TextField(blank=True)
    category = models.TextField(blank=True)
    description = models.TextField(blank=True)
    group = models.TextField(blank=True, help_text="Shared by variants; empty for a product that has none.")
    image = models.TextField(blank=True, help_text="The file name or URL in the feed.")
    attributes = models.JSONField(default=dict)


class BatchImage(models.Model):
    """What became of one file name or URL in a batch's image column."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="images")
    source = models.TextField()
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="+")
