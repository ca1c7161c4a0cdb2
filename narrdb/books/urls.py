from narrdb.books import api, pages, uploads
from narrdb.web.routes import endpoint, page

shared_pages = [
    page("", pages.library, "library"),
    page("progress/", pages.library_progress, "progress"),
    page("upload/", uploads.upload, "upload"),
    page("metadata/", uploads.metadata, "metadata"),
    page("books/<slug:slug>/", pages.overview, "book"),
    page("books/<slug:slug>/stages/", pages.stages, "stages"),
    page("books/<slug:slug>/retry/", pages.retry_stages, "retry"),
]
api_routes = [
    endpoint("books/<slug:slug>/", api.BookView, "api-book"),
    endpoint("books/<slug:slug>/text/", api.TextView, "api-text"),
    endpoint("books/<slug:slug>/rerun/", api.RerunView, "api-rerun"),
    endpoint(
        "books/<slug:slug>/figures/<slug:name>.<slug:extension>",
        api.BookFigureView,
        "api-book-figure",
    ),
]
table_views = {"books": api.BooksView}
