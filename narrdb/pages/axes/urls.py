from django.urls import path

from narrdb.pages.axes import axis, defining
from narrdb.pages.rendering import for_staff

app_name = "axes"
urlpatterns = [
    path("axes/", for_staff(defining.axes), name="list"),
    path("axes/new/", for_staff(defining.new), name="new"),
    path("axes/<slug:axis>/", for_staff(axis.axis_page), name="axis"),
]
