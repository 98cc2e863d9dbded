from django.urls import path

from annotations.catalogue import views

app_name = "catalogue"
urlpatterns = [
    path("products/", views.catalogues, name="list"),
    path("products/upload/", views.upload, name="upload"),
    path("catalogues/<int:pk>/delete/", views.delete_empty_catalogue, name="delete_empty_catalogue"),
    path("batches/<int:pk>/", views.batch, name="batch"),
    path("batches/<int:pk>/reading/", views.reading, name="reading"),
    path("batches/<int:pk>/reopen/", views.reopen, name="reopen"),
    path("batches/<int:pk>/preview/<int:position>.jpg", views.preview_picture, name="preview_picture"),
    path("batches/<int:pk>/changes/<slug:kind>/", views.changes, name="changes"),
    path("batches/<int:pk>/problems.csv", views.problems, name="problems"),
    path("batches/<int:pk>/original/", views.original, name="original"),
    path("batches/<int:pk>/retry-pictures/", views.retry_pictures, name="retry_pictures"),
    path("batches/<int:pk>/delete/", views.delete, name="delete"),
    path("pictures/<slug:digest>/", views.picture, name="picture"),
    path("pictures/<slug:digest>/<slug:size>/", views.picture, name="picture"),
]
