from django.urls import URLPattern, path

from narrdb.pages.rendering import for_staff
from narrdb.pages.sql import console

app_name = "sql"
urlpatterns: list[URLPattern] = [
    path("sql/", for_staff(console.console), name="console"),
    path("sql/parameters/", for_staff(console.parameters), name="parameters"),
    path("sql/save/", for_staff(console.keep), name="save"),
    path("sql/delete/<slug:slug>/", for_staff(console.delete), name="delete"),
]
