from django.urls import URLPattern, path

from narrdb.sql import api, pages
from narrdb.web.rendering import for_staff

app_name = "sql"
urlpatterns: list[URLPattern] = [
    path("sql/", for_staff(pages.console), name="console"),
    path("sql/parameters/", for_staff(pages.parameters), name="parameters"),
    path("sql/save/", for_staff(pages.keep), name="save"),
    path("sql/delete/<slug:slug>/", for_staff(pages.delete), name="delete"),
]

api_routes = [
    path("sql/", api.SqlView.as_view(), name="api-sql"),
    path("sql.<slug:extension>", api.SqlFileView.as_view(), name="api-sql-file"),
    path("queries/", api.QueriesView.as_view(), name="api-queries"),
    path("queries/<slug:slug>/", api.QueryView.as_view(), name="api-query"),
]
