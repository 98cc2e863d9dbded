"""The OpenAPI schema and its browsable page, served without a CDN."""

from csp.decorators import csp_update
from django.urls import path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotations.accounts.access import EVERYONE


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = "annotations.accounts.tokens.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(SpectacularAPIView):
    read_roles = EVERYONE


class Browser(SpectacularSwaggerSplitView):
    read_roles = EVERYONE


# Swagger UI styles its elements inline.
browser = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(Browser.as_view(url_name="schema"))

urlpatterns = [path("", browser, name="api"), path("schema/", Schema.as_view(), name="schema")]
