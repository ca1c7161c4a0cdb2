from django.urls import path

from narrdb.tables import api

api_routes = [
    path("export/<slug:table>.<slug:extension>", api.ExportView.as_view(), name="api-export"),
    path("bundle.zip", api.BundleView.as_view(), name="api-bundle"),
]
