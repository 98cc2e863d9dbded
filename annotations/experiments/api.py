from django.db.models import Prefetch
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from annotations.accounts.access import ADMINS, ANALYSTS, signed_in
from annotations.experiments import downloads
from annotations.experiments.lifecycle import delete_experiment, move_experiment
from annotations.experiments.models import Experiment, Report
from annotations.experiments.reports import add_report
from annotations.experiments.serializers import AdReportSerializer, ExperimentSerializer, MoveSerializer
from annotations.refusals import valid


class Experiments(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """POST splits a catalogue's approved products. Poll until `stage` is `ready`. `first` and `second` are releases."""

    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = (
        Experiment.objects.select_related("job")
        .prefetch_related(Prefetch("reports", Report.objects.select_related("job").order_by("pk")))
        .order_by("-pk")
    )
    serializer_class = ExperimentSerializer

    def perform_destroy(self, experiment: Experiment) -> None:
        delete_experiment(experiment=experiment, user=signed_in(self.request))

    @extend_schema(request=MoveSerializer)
    @action(detail=True, methods=["post"])
    def move(self, request: Request, pk: str) -> Response:
        """Start the first or the second period, which makes its release live, or end the experiment."""
        experiment = self.get_object()
        move_experiment(experiment=experiment, stage=valid(MoveSerializer, request.data)["to"], user=signed_in(request))
        return Response(self.get_serializer(experiment).data)

    @extend_schema(request={"multipart/form-data": AdReportSerializer}, responses={202: AdReportSerializer})
    @action(detail=True, methods=["post"])
    def reports(self, request: Request, pk: str) -> Response:
        """Upload a period's product report. With both read, the experiment has `results`."""
        report = add_report(
            experiment=self.get_object(), **valid(AdReportSerializer, request.data), user=signed_in(request)
        )
        return Response(AdReportSerializer(report).data, status=202)


class ExperimentFile(APIView):
    read_roles = ANALYSTS

    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", enum=downloads.FILES)],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, name: str) -> StreamingHttpResponse:
        return downloads.download(experiment=get_object_or_404(Experiment, pk=pk), name=name)


router = SimpleRouter()
router.register("experiments", Experiments)
urlpatterns = [path("experiments/<int:pk>/files/<str:name>", ExperimentFile.as_view()), *router.urls]
