from django.contrib import admin
from django.urls import include, path

handler400 = "narrdb.web.error_handlers.bad_request"
handler404 = "narrdb.web.error_handlers.not_found"
handler500 = "narrdb.web.error_handlers.server_error"

urlpatterns = [
    path("", include("narrdb.accounts.urls")),
    path("api/v1/", include("narrdb.api_urls")),
    path("", include("narrdb.page_urls")),
    path("admin/", admin.site.urls),
]
