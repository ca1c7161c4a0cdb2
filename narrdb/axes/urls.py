from narrdb.axes import api, pages, panel
from narrdb.web.routes import endpoint, page

app_name = "axes"
urlpatterns = [
    page("axes/", pages.axis_list, "list"),
    page("axes/new/", pages.new_axis, "new"),
    page("axes/<slug:axis>/", pages.axis_page, "axis"),
]

shared_pages = [
    page("books/<slug:slug>/arcs/", panel.arcs, "arcs"),
    page("books/<slug:slug>/arcs/<slug:axis>.json", panel.specification, "arc"),
    page("books/<slug:slug>/arcs/similar/", panel.similar, "similar"),
]
api_routes = [
    endpoint("axes/<slug:axis>/", api.AxisView, "api-axis"),
    endpoint("axes/<slug:axis>/pairs/", api.PairsView, "api-pairs"),
]
table_views = {"axes": api.AxesView}
