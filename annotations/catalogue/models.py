from django.db import models
from django.urls import reverse

from annotations.accounts.models import User
from annotations.jobs.models import Job
from annotations.leftovers import owned_by


class TextKind(models.TextChoices):
    TITLE = "title", "Product titles"
    HEADLINE = "headline", "Search-ad headlines"


class Catalogue(models.Model):
    """One shop."""

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=16, choices=TextKind, default=TextKind.TITLE)
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["is_sample"], condition=models.Q(is_sample=True), name="one_sample")
        ]

    def __str__(self) -> str:
        return self.name

    def newest_batch(self) -> "Batch | None":
        return self.batches.filter(ready=True).order_by("pk").last()


class Batch(models.Model):
    """One unchanging upload. It waits as a preview until it is confirmed, and stays invisible until it is ready."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=255)
    file = models.FileField(blank=True, help_text="As it was uploaded or fetched.")
    images_file = models.FileField(blank=True, help_text="A ZIP of images that came beside the file.")
    taxonomy = models.FileField(blank=True, help_text="Google's list of category ids. Batches share the file.")
    url = models.TextField(blank=True, help_text="Where the file is fetched from. It may hold a password.")
    digest = models.CharField(max_length=64, blank=True, db_index=True, help_text="Of both files.")
    choices = models.JSONField(default=dict, help_text="The admin's `mapping`, `sheet` and `encoding`, where given.")
    preview = models.JSONField(default=dict, help_text="What those choices read. Emptied when the import ends.")
    made_catalogue = models.BooleanField(default=False, help_text="The catalogue was made for this upload.")
    confirmed = models.BooleanField(default=False)
    ready = models.BooleanField(default=False)

    format = models.TextField(blank=True)
    mapping = models.JSONField(default=dict, help_text="The column that each field was read from.")
    attribute_names = models.JSONField(default=list, help_text="The headers of the columns kept as attributes.")
    product_count = models.PositiveIntegerField(default=0)
    folded_count = models.PositiveIntegerField(default=0, help_text="Rows that were variants of the row above.")
    skipped_count = models.PositiveIntegerField(default=0)
    changes = models.JSONField(null=True, help_text="Products by kind of change; null for a catalogue's first batch.")

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    images_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("catalogue:batch", args=[self.pk])


class Product(models.Model):
    batch = owned_by(Batch, "products")
    line = models.PositiveIntegerField(default=0, help_text="Where its row starts in the file.")
    search = models.TextField(blank=True, help_text="The id, title and brand, case-folded.")
    sku = models.TextField(help_text="The shop's own id.")
    title = models.TextField()
    brand = models.TextField(blank=True)
    category = models.TextField(blank=True)
    description = models.TextField(blank=True)
    group = models.TextField(blank=True, help_text="Shared by variants; empty for a product that has none.")
    image = models.TextField(blank=True, help_text="The file name or URL in the feed.")
    attributes = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["batch", "id"])]
        constraints = [models.UniqueConstraint(fields=["batch", "sku"], name="one_product_per_id")]


class RowProblem(models.Model):
    batch = owned_by(Batch, "problems")
    line = models.PositiveIntegerField()
    reason = models.TextField()
    skipped = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["batch", "line"])]


class ChangeKind(models.TextChoices):
    NEW = "new"
    CHANGED = "changed"
    GONE = "gone"


class Change(models.Model):
    """How a product differs from the catalogue's batch before. It keeps its own text, as that batch may be deleted."""

    batch = owned_by(Batch, "changed_products")
    kind = models.CharField(max_length=8, choices=ChangeKind)
    sku = models.TextField()
    title = models.TextField()
    old_title = models.TextField(blank=True, help_text="Empty unless the title is among what changed.")

    class Meta:
        indexes = [models.Index(fields=["batch", "kind", "id"])]


class Picture(models.Model):
    """A checked image in web sizes. Equal images are stored once."""

    digest = models.CharField(max_length=64, primary_key=True)


class ImageState(models.TextChoices):
    WAITING = "waiting"
    READY = "ready"
    FAILED = "failed"
    OFF = "off", "Not fetched, as downloads are turned off"


class BatchImage(models.Model):
    """What became of one file name or URL in a batch's image column."""

    batch = owned_by(Batch, "images")
    source = models.TextField()
    line = models.PositiveIntegerField(default=0, help_text="Of the first product that names it.")
    state = models.CharField(max_length=8, choices=ImageState, default=ImageState.WAITING)
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="+")
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    needed = models.BooleanField(default=False, help_text="A study shows it, so it is fetched first.")
    not_before = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["batch", "state", "-needed", "id"])]
        constraints = [models.UniqueConstraint(fields=["batch", "source"], name="one_image_per_source")]
