from django.urls import path
from django.views.generic import TemplateView

from annotations.accounts.access import EVERYONE, allow

app_name = "welcome"
urlpatterns = [path("", allow(EVERYONE)(TemplateView.as_view(template_name="base.html")), name="home")]
