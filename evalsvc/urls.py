from csp.decorators import csp_update
from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

api = [path("", include(urls)) for urls in ("evalsvc.core.api.urls", "oneshot.urls", "tracking.urls")]
# Swagger UI styles itself inline, and embeds its icons.
allow_swagger = csp_update({"style-src": ["'self'", "'unsafe-inline'"], "img-src": ["'self'", "data:"]})
api_docs = allow_swagger(SpectacularSwaggerSplitView.as_view(url_name="schema"))

urlpatterns = [
    path("api/v1/eval/", include((api, "api"))),
    # The public client leaves out `/api`.
    path("v1/eval/", include((api, "alias"))),
    path("api/schema", SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation), name="schema"),
    path("api/docs", api_docs, name="api-docs"),
    path("admin/", admin.site.urls),
    path("", include("evalsvc.core.web.urls")),
    path("", include("dashboard.pages.urls")),
]

handler400 = "evalsvc.core.web.error_views.bad_request"
handler403 = "evalsvc.core.web.error_views.forbidden"
handler404 = "evalsvc.core.web.error_views.not_found"
handler500 = "evalsvc.core.web.error_views.server_error"
