from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from narrdb.api.assignments import AssignView, CloseView
from narrdb.api.disputes import CommentView, DecisionView
from narrdb.api.edits import EditsView, UndoView
from narrdb.api.index import IndexView, UnknownView
from narrdb.api.labels import LabelsView
from narrdb.api.search import SearchView
from narrdb.api.tables import ExportView, table_view
from narrdb.tables.catalogue import TABLES

urlpatterns = [
    path("", IndexView.as_view(), name="api-index"),
    *(
        path(f"{name}/", table_view(table).as_view(), name=f"api-{name}")
        for name, table in TABLES.items()
        if name != "labels"
    ),
    path("labels/", LabelsView.as_view(), name="api-labels"),
    path("edits/", EditsView.as_view(), name="api-edits"),
    path("edits/<int:edit_id>/undo/", UndoView.as_view(), name="api-undo"),
    path("assignments/", AssignView.as_view(), name="api-assignments"),
    path("assignments/<int:assignment_id>/close/", CloseView.as_view(), name="api-close"),
    path("comments/", CommentView.as_view(), name="api-comments"),
    path("decisions/", DecisionView.as_view(), name="api-decisions"),
    path("export/<slug:table>.<slug:extension>", ExportView.as_view(), name="api-export"),
    path("search/", SearchView.as_view(), name="api-search"),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path(
        "docs/",
        login_required(SpectacularSwaggerView.as_view(url_name="api-schema")),
        name="api-docs",
    ),
    # Only with the last slash: Django redirects an address that lacks it.
    re_path(r"^.+/$", UnknownView.as_view()),
]
