from django.urls import path

from narrdb.books import api, pages, uploads
from narrdb.web.rendering import for_staff

shared_pages = [
    path("", for_staff(pages.library), name="library"),
    path("progress/", for_staff(pages.library_progress), name="progress"),
    path("upload/", for_staff(uploads.upload), name="upload"),
    path("metadata/", for_staff(uploads.metadata), name="metadata"),
    path("books/<slug:slug>/", for_staff(pages.overview), name="book"),
    path("books/<slug:slug>/stages/", for_staff(pages.stages), name="stages"),
    path("books/<slug:slug>/retry/", for_staff(pages.retry_stages), name="retry"),
]
api_routes = [
    path("books/<slug:slug>/", api.BookView.as_view(), name="api-book"),
    path("books/<slug:slug>/text/", api.TextView.as_view(), name="api-text"),
    path("books/<slug:slug>/rerun/", api.RerunView.as_view(), name="api-rerun"),
    path(
        "books/<slug:slug>/figures/<slug:name>.<slug:extension>",
        api.BookFigureView.as_view(),
        name="api-book-figure",
    ),
]
table_views = {"books": api.BooksView}
