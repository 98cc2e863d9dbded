from django.urls import include, path

from annotations import STEPS
from evalsite import openapi

urlpatterns = [
    *(path("", include(f"annotations.{step}.urls")) for step in STEPS),
    *(path("api/", include(f"annotations.{step}.api")) for step in STEPS),
    path("api/", include(openapi)),
]
