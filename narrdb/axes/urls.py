from django.urls import path

from narrdb.axes import api, pages, panel
from narrdb.web.rendering import for_staff

app_name = "axes"
urlpatterns = [
    path("axes/", for_staff(pages.axis_list), name="list"),
    path("axes/new/", for_staff(pages.new_axis), name="new"),
    path("axes/<slug:axis>/", for_staff(pages.axis_page), name="axis"),
]

shared_pages = [
    path("books/<slug:slug>/arcs/", for_staff(panel.arcs), name="arcs"),
    path("books/<slug:slug>/arcs/<slug:axis>.json", for_staff(panel.specification), name="arc"),
    path("books/<slug:slug>/arcs/similar/", for_staff(panel.similar), name="similar"),
]
api_routes = [
    path("axes/<slug:axis>/", api.AxisView.as_view(), name="api-axis"),
    path("axes/<slug:axis>/pairs/", api.PairsView.as_view(), name="api-pairs"),
]
table_views = {"axes": api.AxesView}
