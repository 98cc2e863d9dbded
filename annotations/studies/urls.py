from django.urls import path

from annotations.studies import rating_views, views

app_name = "studies"
urlpatterns = [
    path("rate/<int:pk>/", rating_views.rate, name="rate"),
    path("rate/pictures/<uuid:token>/card/", rating_views.picture, {"size": "card"}),
    path("rate/pictures/<uuid:token>/large/", rating_views.picture, {"size": "large"}),
    path("runs/<int:pk>/study/", views.new, name="new"),
    path("runs/<int:pk>/plan/", views.plan, name="plan"),
    path("studies/", views.studies, name="list"),
    path("studies/<int:pk>/", views.study, name="study"),
    path("studies/<int:pk>/progress/", views.progress, name="progress"),
    path("studies/<int:pk>/change/", views.change, name="change"),
    path("studies/<int:pk>/invite/", views.invite_raters, name="invite"),
    path("studies/<int:pk>/design/", views.pairs, name="pairs"),
    path("studies/<int:pk>/flags/", views.flagged, name="flags"),
    path("studies/<int:pk>/flags/<int:flag>/review/", views.review, name="review"),
    path("seats/<int:pk>/", views.seat, name="seat"),
    path("pairs/<int:pk>/mark/", views.mark, name="mark"),
]
