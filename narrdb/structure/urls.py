from django.urls import path

from narrdb.structure import api, pages
from narrdb.web.rendering import for_staff

app_name = "structure"
urlpatterns = [
    path("books/<slug:slug>/structure/", for_staff(pages.segments), name="segments"),
    path("books/<slug:slug>/emotion/concept/", for_staff(pages.concept), name="concept"),
]

api_routes = [path("categories/<path:name>/", api.CategoryView.as_view(), name="api-category")]
table_views = {"categories": api.CategoriesView}
