from django.urls import path

from narrdb.studies import api, pages
from narrdb.web.rendering import for_staff

app_name = "studies"
urlpatterns = [
    path("studies/", for_staff(pages.studies), name="list"),
    path("studies/new/<slug:name>/", for_staff(pages.new), name="new"),
    path("studies/<int:study_id>/", for_staff(pages.study), name="study"),
    path("studies/<int:study_id>/<slug:name>.json", for_staff(pages.chart), name="chart"),
    path("studies/<int:study_id>/staleness/", for_staff(pages.staleness), name="staleness"),
    path("studies/<int:study_id>/rerun/", for_staff(pages.rerun), name="rerun"),
    path("studies/<int:study_id>/delete/", for_staff(pages.delete), name="delete"),
]

api_routes = [
    path("study_kinds/", api.KindsView.as_view(), name="api-study_kinds"),
    path("studies/<int:study_id>/", api.StudyView.as_view(), name="api-study"),
    path("studies/<int:study_id>/rerun/", api.RerunStudyView.as_view(), name="api-rerun-study"),
    path(
        "studies/<int:study_id>/tables/<slug:name>.<slug:extension>",
        api.StudyTableView.as_view(),
        name="api-study-table",
    ),
    path(
        "studies/<int:study_id>/charts/<slug:name>.<slug:extension>",
        api.StudyChartView.as_view(),
        name="api-study-chart",
    ),
    path("studies/<int:study_id>/all.zip", api.StudyZipView.as_view(), name="api-study-zip"),
]
table_views = {"studies": api.StudiesView}
