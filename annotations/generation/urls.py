from django.urls import path

from annotations.generation import views

app_name = "generation"
urlpatterns = [
    path("batches/<int:pk>/advice/", views.advice, name="advice"),
    path("batches/<int:pk>/generate/", views.generate, name="generate"),
    path("batches/<int:pk>/landing-pages/", views.read_pages, name="read_pages"),
    path("runs/<int:pk>/", views.run, name="run"),
    path("runs/<int:pk>/delete/", views.remove_run, name="delete_run"),
    path("generators/", views.generators, name="generators"),
    path("generators/train/", views.train, name="train"),
    path("generators/<int:pk>/", views.generator, name="generator"),
    path("generators/<int:pk>/delete/", views.remove_generator, name="delete_generator"),
]
