from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from narrdb.accounts import pages as token
from narrdb.axes import panel
from narrdb.books import pages as library
from narrdb.books import pages as overview
from narrdb.books import pages as progress
from narrdb.books import uploads
from narrdb.cast import pages as cast
from narrdb.charts import pages
from narrdb.quotations import pages as dialogue
from narrdb.search import pages as search
from narrdb.web import autocomplete
from narrdb.web.rendering import for_staff

_PARTS = (
    "reader",
    "review",
    "cast",
    "history",
    "team",
    "exchange",
    "sql",
    "studies",
    "axes",
    "emotion",
    "structure",
    "networks",
)

_book: list[URLPattern] = [
    path("", for_staff(overview.overview), name="book"),
    path("arcs/", for_staff(panel.arcs), name="arcs"),
    path("arcs/<slug:axis>.json", for_staff(panel.specification), name="arc"),
    path("arcs/similar/", for_staff(panel.similar), name="similar"),
    path("cast/", for_staff(cast.cast_fragment), name="cast"),
    path("cast/<int:character_id>/gender/", for_staff(cast.gender_editor), name="gender"),
    path("dialogue/", for_staff(dialogue.dialogue), name="dialogue"),
    path("dialogue/<int:turn_id>/speaker/", for_staff(dialogue.speaker), name="speaker"),
    path("stages/", for_staff(progress.stages), name="stages"),
    path("retry/", for_staff(progress.retry_stages), name="retry"),
]

_pages: list[URLPattern | URLResolver] = [
    path("", for_staff(library.library), name="library"),
    path("progress/", for_staff(library.library_progress), name="progress"),
    path("suggestions/", for_staff(autocomplete.suggestions), name="suggestions"),
    path("upload/", for_staff(uploads.upload), name="upload"),
    path("metadata/", for_staff(uploads.metadata), name="metadata"),
    path("search/", for_staff(search.search_page), name="search"),
    path("token/", for_staff(token.token), name="token"),
    path("books/<slug:slug>/", include(_book)),
    path("charts.js", pages.script, name="chart_script"),
]

urlpatterns = [
    path("", include((_pages, "pages"))),
    *(path("", include(f"narrdb.{part}.urls")) for part in _PARTS),
    # The library stands in for the admin's index.
    path("admin/", RedirectView.as_view(pattern_name="pages:library")),
]
