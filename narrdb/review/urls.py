from django.urls import path

from narrdb.review import pages
from narrdb.web.rendering import for_staff

app_name = "review"
urlpatterns = [
    path("books/<slug:slug>/review/", for_staff(pages.review), name="review"),
    path("books/<slug:slug>/review/card/", for_staff(pages.card), name="card"),
    path("books/<slug:slug>/review/cast/", for_staff(pages.cast), name="cast"),
    path("books/<slug:slug>/review/save/", for_staff(pages.save), name="save"),
]
