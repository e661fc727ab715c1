from django.urls import path

from evalsvc.core.web import views

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("readyz", views.readyz, name="readyz"),
    path("metrics", views.metrics, name="metrics"),
    path("files/<path:name>", views.signed_file, name="file"),
]
