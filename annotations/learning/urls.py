from django.urls import path

from annotations.learning import views

app_name = "learning"
urlpatterns = [
    path("studies/<int:pk>/learn/", views.learn, name="learn"),
    path("studies/<int:pk>/learn/start/", views.start, name="start"),
    path("studies/<int:pk>/preferences.jsonl", views.study_preferences, name="study_preferences"),
    path("catalogues/<int:pk>/preferences.jsonl", views.catalogue_preferences, name="catalogue_preferences"),
    path("retrainings/<int:pk>/", views.retraining, name="retraining"),
]
