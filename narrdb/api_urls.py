from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.views import APIView

from narrdb.axes import api
from narrdb.books import api as figures_api
from narrdb.books.api import BooksView, BookView, RerunView, TextView
from narrdb.emotion import api as emotions
from narrdb.history.api import EditsView, LabelsView, UndoView
from narrdb.networks import api as networks
from narrdb.search.api import SearchView
from narrdb.sql.api import QueriesView, QueryView, SqlFileView, SqlView
from narrdb.structure.api import CategoriesView, CategoryView
from narrdb.studies import api as studies
from narrdb.tables.api import BundleView, ExportView, IndexView, UnknownView, table_view
from narrdb.tables.registry import TABLES
from narrdb.team.api import AgreementView, AssignView, CloseView, CommentView, DecisionView

_WRITABLE: dict[str, type[APIView]] = {
    "books": BooksView,
    "labels": LabelsView,
    "assignments": AssignView,
    "comments": CommentView,
    "axes": api.AxesView,
    "lexicons": emotions.LexiconsView,
    "categories": CategoriesView,
    "studies": studies.StudiesView,
}

_study = [
    path("", studies.StudyView.as_view(), name="api-study"),
    path("rerun/", studies.RerunStudyView.as_view(), name="api-rerun-study"),
    path(
        "tables/<slug:name>.<slug:extension>",
        studies.StudyTableView.as_view(),
        name="api-study-table",
    ),
    path(
        "charts/<slug:name>.<slug:extension>",
        studies.StudyChartView.as_view(),
        name="api-study-chart",
    ),
    path("all.zip", studies.StudyZipView.as_view(), name="api-study-zip"),
]

urlpatterns = [
    path("", IndexView.as_view(), name="api-index"),
    *(
        path(f"{name}/", (_WRITABLE.get(name) or table_view(table)).as_view(), name=f"api-{name}")
        for name, table in TABLES.items()
    ),
    path("books/<slug:slug>/", BookView.as_view(), name="api-book"),
    path("books/<slug:slug>/text/", TextView.as_view(), name="api-text"),
    path("books/<slug:slug>/agreement/", AgreementView.as_view(), name="api-agreement"),
    path("books/<slug:slug>/rerun/", RerunView.as_view(), name="api-rerun"),
    path(
        "books/<slug:slug>/network.<slug:extension>",
        networks.NetworkView.as_view(),
        name="api-network",
    ),
    path(
        "books/<slug:slug>/figures/<slug:name>.<slug:extension>",
        figures_api.BookFigureView.as_view(),
        name="api-book-figure",
    ),
    path("edits/", EditsView.as_view(), name="api-edits"),
    path("edits/<int:edit_id>/undo/", UndoView.as_view(), name="api-undo"),
    path("assignments/<int:assignment_id>/close/", CloseView.as_view(), name="api-close"),
    path("decisions/", DecisionView.as_view(), name="api-decisions"),
    path("export/<slug:table>.<slug:extension>", ExportView.as_view(), name="api-export"),
    path("bundle.zip", BundleView.as_view(), name="api-bundle"),
    path("search/", SearchView.as_view(), name="api-search"),
    path("sql/", SqlView.as_view(), name="api-sql"),
    path("sql.<slug:extension>", SqlFileView.as_view(), name="api-sql-file"),
    path("queries/", QueriesView.as_view(), name="api-queries"),
    path("queries/<slug:slug>/", QueryView.as_view(), name="api-query"),
    path("axes/<slug:axis>/", api.AxisView.as_view(), name="api-axis"),
    path("axes/<slug:axis>/pairs/", api.PairsView.as_view(), name="api-pairs"),
    path("lexicons/<str:name>/", emotions.LexiconView.as_view(), name="api-lexicon"),
    path("categories/<path:name>/", CategoryView.as_view(), name="api-category"),
    path("study_kinds/", studies.KindsView.as_view(), name="api-study_kinds"),
    path("studies/<int:study_id>/", include(_study)),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path(
        "docs/",
        login_required(SpectacularSwaggerView.as_view(url_name="api-schema")),
        name="api-docs",
    ),
    # Only with the last slash: Django redirects an address that lacks it.
    re_path(r"^.+/$", UnknownView.as_view()),
]
