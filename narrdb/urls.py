from django.contrib import admin
from django.urls import include, path

handler400 = "narrdb.serving.refusals.bad_request"
handler404 = "narrdb.serving.refusals.not_found"
handler500 = "narrdb.serving.refusals.server_error"

urlpatterns = [
    path("", include("narrdb.serving.urls")),
    path("api/v1/", include("narrdb.api.urls")),
    path("", include("narrdb.pages.urls")),
    path("admin/", admin.site.urls),
]
