from django.urls import path

from narrdb.review import saving, showing
from narrdb.web.rendering import for_staff

app_name = "review"
urlpatterns = [
    path("books/<slug:slug>/review/", for_staff(showing.review), name="review"),
    path("books/<slug:slug>/review/card/", for_staff(showing.card), name="card"),
    path("books/<slug:slug>/review/cast/", for_staff(showing.cast), name="cast"),
    path("books/<slug:slug>/review/save/", for_staff(saving.save), name="save"),
]
