from django.urls import URLPattern, path

from narrdb.sql import pages
from narrdb.web.rendering import for_staff

app_name = "sql"
urlpatterns: list[URLPattern] = [
    path("sql/", for_staff(pages.console), name="console"),
    path("sql/parameters/", for_staff(pages.parameters), name="parameters"),
    path("sql/save/", for_staff(pages.keep), name="save"),
    path("sql/delete/<slug:slug>/", for_staff(pages.delete), name="delete"),
]
