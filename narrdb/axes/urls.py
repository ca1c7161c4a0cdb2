from django.urls import path

from narrdb.axes import pages
from narrdb.web.rendering import for_staff

app_name = "axes"
urlpatterns = [
    path("axes/", for_staff(pages.axis_list), name="list"),
    path("axes/new/", for_staff(pages.new_axis), name="new"),
    path("axes/<slug:axis>/", for_staff(pages.axis_page), name="axis"),
]
