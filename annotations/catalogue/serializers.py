from django.urls import reverse
from rest_framework import serializers

from annotations.catalogue.images import count_images
from annotations.catalogue.models import Batch, BatchImage, Catalogue, Change, Product, RowProblem, TextKind
from annotations.jobs.api import JobSerializer


class CatalogueSerializer(serializers.ModelSerializer):
    class Meta:
        model = Catalogue
        fields = ["id", "name", "kind", "is_sample", "created_at"]
        read_only_fields = ["kind", "is_sample"]


class BatchSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    images_job = JobSerializer(allow_null=True)
    images = serializers.SerializerMethodField()

    class Meta:
        model = Batch
        fields = [
            "id", "catalogue", "name", "confirmed", "ready", "job", "choices", "preview", "format", "mapping",
            "attribute_names", "product_count", "folded_count", "skipped_count", "changes", "images", "images_job",
            "created_at",
        ]  # fmt: skip

    def get_images(self, batch: Batch) -> dict[str, int]:
        """Distinct images by state: waiting, ready, failed, off."""
        return count_images(batch)


class ReadingSerializer(serializers.Serializer):
    mapping = serializers.JSONField(required=False, help_text='Columns by field, as in {"title": "Titel", "id": ""}.')
    sheet = serializers.CharField(required=False, allow_blank=True, max_length=200)
    encoding = serializers.CharField(required=False, allow_blank=True, max_length=40)
    kind = serializers.ChoiceField(TextKind.choices, required=False, help_text="By default the headers tell.")
    taxonomy = serializers.FileField(required=False, help_text="Google's taxonomy with ids. Later uploads use it too.")

    def validate_mapping(self, mapping: object) -> dict[str, str]:
        return serializers.DictField(child=serializers.CharField(allow_blank=True)).run_validation(mapping)


class UploadSerializer(ReadingSerializer):
    file = serializers.FileField(required=False, allow_empty_file=True, help_text="Either this or `url`.")
    url = serializers.CharField(required=False, max_length=2_000)
    images = serializers.FileField(required=False, help_text="A ZIP of the images that the file names.")
    catalogue = serializers.PrimaryKeyRelatedField(queryset=Catalogue.objects.all(), required=False)
    catalogue_name = serializers.CharField(required=False, max_length=200, help_text="Made if there is none.")
    preview = serializers.BooleanField(default=False, help_text="Wait for `confirm`, and import nothing yet.")


class ProductSerializer(serializers.ModelSerializer):
    picture = serializers.SerializerMethodField()

    class Meta:
        model = Product
        fields = [
            "id", "sku", "line", "title", "brand", "category", "description", "group", "image", "picture", "attributes",
        ]  # fmt: skip

    def get_picture(self, product: Product) -> str | None:
        digest = vars(product)["picture"]  # from search_products
        return digest and reverse("picture", args=[digest])


class ProblemSerializer(serializers.ModelSerializer):
    class Meta:
        model = RowProblem
        fields = ["line", "reason", "skipped"]


class ImageSerializer(serializers.ModelSerializer):
    class Meta:
        model = BatchImage
        fields = ["source", "line", "state", "picture", "error"]


class ChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Change
        fields = ["kind", "sku", "title", "old_title"]
