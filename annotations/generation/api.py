from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotations.accounts.access import ADMINS, ANALYSTS, signed_in
from annotations.catalogue.models import Batch
from annotations.generation.landing_pages import Reading, reading_of, start_reading
from annotations.generation.models import Generator, LandingPage, Method, Rewrite, Run
from annotations.generation.runs import delete_run, start_run, untrained_generator
from annotations.generation.sources import health_of
from annotations.generation.training import DEFAULT_MINUTES, delete_model, start_training
from annotations.jobs.api import JobSerializer
from rewriter.health import TitleHealth


class GeneratorSerializer(serializers.ModelSerializer):
    job = JobSerializer(read_only=True, allow_null=True)
    name = serializers.CharField(max_length=200, required=False)
    minutes = serializers.FloatField(default=DEFAULT_MINUTES, help_text="The time budget.")

    class Meta:
        model = Generator
        fields = ["id", "name", "kind", "method", "column", "batches", "minutes", "ready", "card", "losses", "job"]
        read_only_fields = ["kind", "method", "column", "ready", "card", "losses"]

    def create(self, data: dict) -> Generator:
        return start_training(**data, user=self.context["request"].user)


class RunSerializer(serializers.ModelSerializer):
    job = JobSerializer(read_only=True, allow_null=True)
    method = serializers.ChoiceField([Method.RULES, Method.COMPLETE], write_only=True, required=False)
    column = serializers.CharField(write_only=True, required=False, help_text="Take the titles from this column.")

    class Meta:
        model = Run
        fields = [
            "id", "batch", "generator", "method", "column", "per_ad", "version", "device", "ready", "total", "changed",
            "job",
        ]  # fmt: skip
        read_only_fields = ["version", "device", "ready", "total", "changed"]
        extra_kwargs = {"generator": {"required": False, "help_text": "The id of a trained model."}}

    def validate(self, data: dict) -> dict:
        if len(data.keys() & {"generator", "method", "column"}) != 1:
            raise serializers.ValidationError("Give exactly one of generator, method and column.")
        return data

    def create(self, data: dict) -> Run:
        generator = data.get("generator") or untrained_generator(
            batch=data["batch"], method=data.get("method", Method.COLUMN), column=data.get("column", "")
        )
        user = self.context["request"].user
        return start_run(batch=data["batch"], generator=generator, per_ad=data.get("per_ad", 1), user=user)


class RewriteSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="product.sku")
    title = serializers.CharField(source="product.title")
    generated = serializers.CharField(source="text")

    class Meta:
        model = Rewrite
        fields = ["id", "title", "generated", "changed", "confidence", "reason", "runners_up"]


class HealthSerializer(serializers.Serializer):
    total = serializers.IntegerField(help_text="The titles judged: all, or an evenly spread 2,000.")
    counts = serializers.DictField(child=serializers.IntegerField())
    recommended = serializers.CharField()
    reason = serializers.CharField()


class FailedPageSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="product.sku")

    class Meta:
        model = LandingPage
        fields = ["id", "url", "error"]


class ReadingSerializer(serializers.Serializer):
    job = JobSerializer(read_only=True, allow_null=True)
    read = serializers.IntegerField(read_only=True, help_text="Ads whose landing page was read.")
    failed = serializers.IntegerField(read_only=True)
    failures = FailedPageSerializer(many=True, read_only=True, help_text="The first few. A run gives each ad's reason.")


class Generators(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """POST trains a model on the batches given. Poll it until `ready`."""

    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Generator.objects.select_related("job").prefetch_related("batches").order_by("-pk")
    serializer_class = GeneratorSerializer

    def perform_destroy(self, generator: Generator) -> None:
        delete_model(generator=generator, user=signed_in(self.request))


class Runs(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """POST writes titles for a batch. Poll the run until `ready`."""

    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Run.objects.select_related("job").order_by("-pk")
    serializer_class = RunSerializer

    def perform_destroy(self, run: Run) -> None:
        delete_run(run=run, user=signed_in(self.request))

    @extend_schema(responses=RewriteSerializer(many=True))
    @action(detail=True)
    def rewrites(self, request: Request, pk: str) -> Response:
        rows = self.get_object().rewrites.select_related("product").order_by("product_id")
        return self.get_paginated_response(RewriteSerializer(self.paginate_queryset(rows), many=True).data)


class Health(generics.RetrieveAPIView):
    """What is wrong with a batch's titles, and which generator fits."""

    read_roles = ANALYSTS
    serializer_class = HealthSerializer

    def get_object(self) -> TitleHealth:
        return health_of(get_object_or_404(Batch, pk=self.kwargs["pk"], ready=True))


class LandingPages(generics.RetrieveAPIView):
    """POST reads the landing pages of a batch of search ads, for later runs to draw on. Poll until its job ends."""

    read_roles, write_roles = ANALYSTS, ADMINS
    serializer_class = ReadingSerializer

    def get_object(self) -> Reading:
        return reading_of(get_object_or_404(Batch, pk=self.kwargs["pk"], ready=True))

    @extend_schema(request=None, responses={202: ReadingSerializer})
    def post(self, request: Request, pk: int) -> Response:
        start_reading(batch=get_object_or_404(Batch, pk=pk), user=signed_in(request))
        return Response(self.get_serializer(self.get_object()).data, status=202)


router = SimpleRouter()
router.register("generators", Generators)
router.register("runs", Runs)
urlpatterns = [
    path("batches/<int:pk>/health/", Health.as_view(), name="batch-health"),
    path("batches/<int:pk>/landing-pages/", LandingPages.as_view(), name="batch-landing-pages"),
    *router.urls,
]
