from django.urls import path

from annotations.publishing import review_views, views

app_name = "publishing"
urlpatterns = [
    path("studies/<int:pk>/rewrite-the-rest/", review_views.rest, name="rest"),
    path("runs/<int:pk>/review/", review_views.review, name="review"),
    path("runs/<int:pk>/review/search/", review_views.search, name="search"),
    path("runs/<int:pk>/review/one/", review_views.decide_one, name="decide_one"),
    path("runs/<int:pk>/review/many/", review_views.decide_many, name="decide_many"),
    path("publish/", views.overview, name="overview"),
    path("publish/<int:pk>/", views.catalogue, name="catalogue"),
    path("publish/<int:pk>/decisions/", views.decisions, name="decisions"),
    path("publish/<int:pk>/ids/", views.upload_ids, name="upload_ids"),
    path("publish/<int:pk>/releases/", views.publish, name="publish"),
    path("publish/<int:pk>/feed-urls/", views.create_feed_url, name="create_feed_url"),
    path("decisions/<int:pk>/withdraw/", views.withdraw_decision, name="withdraw"),
    path("releases/<int:pk>/", views.release, name="release"),
    path("releases/<int:pk>/files/<str:name>", views.download, name="download"),
    path("releases/<int:pk>/restore/", views.restore, name="restore"),
    path("releases/<int:pk>/delete/", views.delete_release, name="delete_release"),
    path("feed-urls/<int:pk>/revoke/", views.revoke_feed_url, name="revoke_feed_url"),
    path("feed/<slug:secret>/<str:name>", views.feed, name="feed"),
]
