from django.urls import path

from annotations.operations import views

app_name = "operations"
urlpatterns = [path("healthz", views.healthz, name="healthz"), path("status/", views.status, name="status")]
