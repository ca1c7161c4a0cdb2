from django.urls import path

from narrdb.pages.emotion import book, lexicons, structure
from narrdb.pages.rendering import for_staff

app_name = "emotion"
urlpatterns = [
    path("books/<slug:slug>/emotion/", for_staff(book.emotion), name="emotion"),
    path("books/<slug:slug>/emotion/concept/", for_staff(book.concept), name="concept"),
    path("books/<slug:slug>/structure/", for_staff(structure.structure), name="structure"),
    path("lexicons/", for_staff(lexicons.lexicons), name="lexicons"),
]
