from django.urls import path

from narrdb.quotations import pages
from narrdb.web.rendering import for_staff

shared_pages = [
    path("books/<slug:slug>/dialogue/", for_staff(pages.dialogue), name="dialogue"),
    path(
        "books/<slug:slug>/dialogue/<int:turn_id>/speaker/",
        for_staff(pages.speaker),
        name="speaker",
    ),
]
