from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotations.accounts.access import ADMINS, ANALYSTS
from annotations.jobs.control import cancel_job, retry_job
from annotations.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    seconds_left = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            "id", "kind", "title", "state", "stage", "fraction", "seconds_left", "error", "created_at", "finished_at",
        ]  # fmt: skip

    def get_seconds_left(self, job: Job) -> int | None:
        return None if (left := job.time_left) is None else round(left.total_seconds())


class Jobs(viewsets.ReadOnlyModelViewSet):
    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Job.objects.filter(parent=None).order_by("-pk")
    serializer_class = JobSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        cancel_job(job=(job := self.get_object()))
        return Response(JobSerializer(job).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Carry on from the last stored piece."""
        retry_job(job=(job := self.get_object()))
        return Response(JobSerializer(job).data)


router = SimpleRouter()
router.register("jobs", Jobs)
urlpatterns = router.urls
