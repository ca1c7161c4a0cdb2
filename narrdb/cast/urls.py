from django.urls import path

from narrdb.cast import bulk, character, pages
from narrdb.web.rendering import for_staff

app_name = "cast"
urlpatterns = [
    path("books/<slug:slug>/characters/", for_staff(pages.cast_page), name="cast"),
    path("books/<slug:slug>/characters/change/", for_staff(bulk.bulk_change), name="change"),
    path(
        "books/<slug:slug>/characters/<int:character_id>/",
        for_staff(character.character_page),
        name="character",
    ),
]

shared_pages = [
    path("books/<slug:slug>/cast/", for_staff(pages.cast_fragment), name="cast"),
    path(
        "books/<slug:slug>/cast/<int:character_id>/gender/",
        for_staff(pages.gender_editor),
        name="gender",
    ),
]
