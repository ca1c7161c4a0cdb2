from narrdb.networks import api, pages
from narrdb.web.routes import endpoint, page

app_name = "networks"
urlpatterns = [
    page("books/<slug:slug>/network/", pages.network, "network"),
    page("books/<slug:slug>/network/<int:source>/<int:target>/", pages.edge, "edge"),
]

api_routes = [
    endpoint("books/<slug:slug>/network.<slug:extension>", api.NetworkView, "api-network")
]
