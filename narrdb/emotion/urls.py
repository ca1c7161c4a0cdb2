from django.urls import path

from narrdb.emotion import lexicon_pages, pages
from narrdb.structure import pages as structure
from narrdb.web.rendering import for_staff

app_name = "emotion"
urlpatterns = [
    path("books/<slug:slug>/emotion/", for_staff(pages.emotion), name="emotion"),
    path("books/<slug:slug>/emotion/concept/", for_staff(pages.concept), name="concept"),
    path("books/<slug:slug>/structure/", for_staff(structure.structure), name="structure"),
    path("lexicons/", for_staff(lexicon_pages.lexicons), name="lexicons"),
]
