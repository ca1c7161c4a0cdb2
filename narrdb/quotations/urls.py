from narrdb.quotations import pages
from narrdb.web.routes import page

shared_pages = [
    page("books/<slug:slug>/dialogue/", pages.dialogue, "dialogue"),
    page("books/<slug:slug>/dialogue/<int:turn_id>/speaker/", pages.speaker, "speaker"),
]
