from django.urls import URLPattern

from narrdb.sql import api, pages
from narrdb.web.routes import endpoint, page

app_name = "sql"
urlpatterns: list[URLPattern] = [
    page("sql/", pages.console, "console"),
    page("sql/parameters/", pages.parameters, "parameters"),
    page("sql/save/", pages.keep, "save"),
    page("sql/delete/<slug:slug>/", pages.delete, "delete"),
]

api_routes = [
    endpoint("sql/", api.SqlView, "api-sql"),
    endpoint("sql.<slug:extension>", api.SqlFileView, "api-sql-file"),
    endpoint("queries/", api.QueriesView, "api-queries"),
    endpoint("queries/<slug:slug>/", api.QueryView, "api-query"),
]
