from django.urls import path

from annotations.reports import views

app_name = "reports"
urlpatterns = [
    path("studies/<int:pk>/report/", views.report, name="report"),
    path("studies/<int:pk>/report/breakdown/", views.breakdown, name="breakdown"),
    path("studies/<int:pk>/report/pairs/", views.pairs, name="pairs"),
    path("studies/<int:pk>/report/raters/", views.raters, name="raters"),
    path("studies/<int:pk>/exports/<str:name>", views.download, name="download"),
    path("history/", views.history, name="history"),
]
