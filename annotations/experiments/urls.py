from django.urls import path

from annotations.experiments import views

app_name = "experiments"
urlpatterns = [
    path("publish/<int:pk>/experiments/", views.experiments, name="list"),
    path("publish/<int:pk>/experiments/new/", views.create, name="create"),
    path("experiments/<int:pk>/", views.experiment, name="experiment"),
    path("experiments/<int:pk>/move/", views.move, name="move"),
    path("experiments/<int:pk>/reports/", views.upload_report, name="upload_report"),
    path("experiments/<int:pk>/files/<str:name>", views.download, name="download"),
    path("experiments/<int:pk>/delete/", views.delete, name="delete"),
]
