from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from annotations.accounts.access import ADMINS, ANALYSTS
from annotations.catalogue.models import Catalogue
from annotations.generation.training import DEFAULT_MINUTES
from annotations.jobs.api import JobSerializer
from annotations.learning.downloads import export_catalogue, export_study
from annotations.learning.models import Retraining
from annotations.learning.retrainings import Prospect, prospect, start_retraining
from annotations.studies.models import Study

JSONL = extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY})


class RetrainingSerializer(serializers.ModelSerializer):
    study = serializers.PrimaryKeyRelatedField(queryset=Study.objects.all(), help_text="Its generator is the old one.")
    name = serializers.CharField(max_length=200, required=False, write_only=True, help_text="Of the new generator.")
    minutes = serializers.FloatField(
        default=DEFAULT_MINUTES, write_only=True, help_text="To train a model in, if the study's generator is none."
    )
    held_out = serializers.SerializerMethodField()
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Retraining
        read_only_fields = ["generator", "old", "batch", "lessons", "set_aside", "novelty", "weights", "comparison"]
        fields = ["id", "study", "name", "minutes", *read_only_fields, "held_out", "job"]

    def get_held_out(self, retraining: Retraining) -> int:
        """The number of products kept for the comparison."""
        return len(retraining.held_out)

    def create(self, data: dict) -> Retraining:
        return start_retraining(**data, user=self.context["request"].user)


class ProspectSerializer(serializers.Serializer):
    lessons = serializers.DictField(child=serializers.IntegerField(), help_text="By source, in the whole catalogue.")
    batch = serializers.IntegerField(source="batch.pk", help_text="That the comparison would draw on.")
    trains_anew = serializers.BooleanField(help_text="The study's generator cannot learn, so a model is trained first.")
    obstacle = serializers.CharField(help_text="Why a retraining cannot start. Empty if it can.")


class Retrainings(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    """POST retrains a study's generator and sets up a study of new against old. Poll until `comparison` is set."""

    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Retraining.objects.select_related("job").defer("taught").order_by("-pk")
    serializer_class = RetrainingSerializer


class Lessons(generics.RetrieveAPIView):
    """What a retraining begun from this study would learn from."""

    read_roles = ANALYSTS
    serializer_class = ProspectSerializer

    def get_object(self) -> Prospect:
        return prospect(get_object_or_404(Study, pk=self.kwargs["pk"]))


class StudyPreferences(APIView):
    read_roles = ANALYSTS

    @JSONL
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """A line of `prompt`, `chosen` and `rejected` for each lesson in the study's votes and suggestions."""
        return export_study(get_object_or_404(Study, pk=pk))


class CataloguePreferences(APIView):
    read_roles = ANALYSTS

    @JSONL
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """The same for all the catalogue's studies, and for its titles with good CPC and CPB."""
        return export_catalogue(get_object_or_404(Catalogue, pk=pk))


router = SimpleRouter()
router.register("retrainings", Retrainings)
urlpatterns = [
    path("studies/<int:pk>/lessons/", Lessons.as_view()),
    path("studies/<int:pk>/preferences.jsonl", StudyPreferences.as_view()),
    path("catalogues/<int:pk>/preferences.jsonl", CataloguePreferences.as_view()),
    *router.urls,
]
