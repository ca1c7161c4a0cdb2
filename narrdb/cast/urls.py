from django.urls import path

from narrdb.cast import bulk, character, listing
from narrdb.web.rendering import for_staff

app_name = "cast"
urlpatterns = [
    path("books/<slug:slug>/characters/", for_staff(listing.cast), name="cast"),
    path("books/<slug:slug>/characters/change/", for_staff(bulk.change), name="change"),
    path(
        "books/<slug:slug>/characters/<int:character_id>/",
        for_staff(character.character),
        name="character",
    ),
]
