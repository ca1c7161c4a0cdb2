from django.urls import path

from narrdb.pages.networks import network
from narrdb.pages.rendering import for_staff

app_name = "networks"
urlpatterns = [
    path("books/<slug:slug>/network/", for_staff(network.network), name="network"),
    path(
        "books/<slug:slug>/network/<int:source>/<int:target>/", for_staff(network.edge), name="edge"
    ),
]
