from django.urls import path

from narrdb.axes import list_pages, pages
from narrdb.web.rendering import for_staff

app_name = "axes"
urlpatterns = [
    path("axes/", for_staff(list_pages.axes), name="list"),
    path("axes/new/", for_staff(list_pages.new), name="new"),
    path("axes/<slug:axis>/", for_staff(pages.axis_page), name="axis"),
]
