from django.urls import path

from narrdb.networks import pages
from narrdb.web.rendering import for_staff

app_name = "networks"
urlpatterns = [
    path("books/<slug:slug>/network/", for_staff(pages.network), name="network"),
    path(
        "books/<slug:slug>/network/<int:source>/<int:target>/", for_staff(pages.edge), name="edge"
    ),
]
