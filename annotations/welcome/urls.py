from django.urls import path

from annotations.welcome import views

app_name = "welcome"
urlpatterns = [
    path("", views.home, name="home"),
    path("sample/", views.sample, name="sample"),
    path("sample/remove/", views.remove, name="remove_sample"),
]
