from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.accounts.access import ADMINS, signed_in
from annotations.jobs.api import JobSerializer
from annotations.welcome.sample import remove_sample, start_sample


class Sample(APIView):
    """The sample catalogue of invented products, with its study."""

    write_roles = ADMINS

    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request) -> Response:
        return Response(JobSerializer(start_sample(user=signed_in(request))).data)

    @extend_schema(
        parameters=[OpenApiParameter("confirm", description="`sample`, if it holds votes.")], responses={204: None}
    )
    def delete(self, request: Request) -> Response:
        remove_sample(user=signed_in(request), confirmation=request.query_params.get("confirm", ""))
        return Response(status=204)


urlpatterns = [path("sample/", Sample.as_view(), name="sample")]
