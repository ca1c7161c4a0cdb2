from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from narrdb.pages import charts, library, metadata, picking, search, token, upload
from narrdb.pages.book import arcs, cast, dialogue, overview, stages
from narrdb.pages.rendering import for_staff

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
    "networks",
)

_book: list[URLPattern] = [
    path("", for_staff(overview.overview), name="book"),
    path("arcs/", for_staff(arcs.arcs), name="arcs"),
    path("arcs/<slug:axis>.json", for_staff(arcs.specification), name="arc"),
    path("arcs/similar/", for_staff(arcs.similar), name="similar"),
    path("cast/", for_staff(cast.cast), name="cast"),
    path("cast/<int:character_id>/gender/", for_staff(cast.gender), name="gender"),
    path("dialogue/", for_staff(dialogue.dialogue), name="dialogue"),
    path("dialogue/<int:turn_id>/speaker/", for_staff(dialogue.speaker), name="speaker"),
    path("stages/", for_staff(stages.stages), name="stages"),
    path("retry/", for_staff(stages.retry_stages), name="retry"),
]

_pages: list[URLPattern | URLResolver] = [
    path("", for_staff(library.library), name="library"),
    path("progress/", for_staff(library.progress), name="progress"),
    path("suggestions/", for_staff(picking.suggestions), name="suggestions"),
    path("upload/", for_staff(upload.upload), name="upload"),
    path("metadata/", for_staff(metadata.metadata), name="metadata"),
    path("search/", for_staff(search.search_page), name="search"),
    path("token/", for_staff(token.token), name="token"),
    path("books/<slug:slug>/", include(_book)),
    path("charts.js", charts.script, name="chart_script"),
]

urlpatterns = [
    path("", include((_pages, "pages"))),
    *(path("", include(f"narrdb.pages.{part}.urls")) for part in _PARTS),
    # The library stands in for the admin's index.
    path("admin/", RedirectView.as_view(pattern_name="pages:library")),
]
