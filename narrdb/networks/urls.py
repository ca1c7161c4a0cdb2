from django.urls import path

from narrdb.networks import api, pages
from narrdb.web.rendering import for_staff

app_name = "networks"
urlpatterns = [
    path("books/<slug:slug>/network/", for_staff(pages.network), name="network"),
    path(
        "books/<slug:slug>/network/<int:source>/<int:target>/", for_staff(pages.edge), name="edge"
    ),
]

api_routes = [
    path(
        "books/<slug:slug>/network.<slug:extension>", api.NetworkView.as_view(), name="api-network"
    )
]
