from narrdb.studies import api, pages
from narrdb.web.routes import endpoint, page

app_name = "studies"
urlpatterns = [
    page("studies/", pages.studies, "list"),
    page("studies/new/<slug:name>/", pages.new, "new"),
    page("studies/<int:study_id>/", pages.study, "study"),
    page("studies/<int:study_id>/<slug:name>.json", pages.chart, "chart"),
    page("studies/<int:study_id>/staleness/", pages.staleness, "staleness"),
    page("studies/<int:study_id>/rerun/", pages.rerun, "rerun"),
    page("studies/<int:study_id>/delete/", pages.delete, "delete"),
]

api_routes = [
    endpoint("study_kinds/", api.KindsView, "api-study_kinds"),
    endpoint("studies/<int:study_id>/", api.StudyView, "api-study"),
    endpoint("studies/<int:study_id>/rerun/", api.RerunStudyView, "api-rerun-study"),
    endpoint(
        "studies/<int:study_id>/tables/<slug:name>.<slug:extension>",
        api.StudyTableView,
        "api-study-table",
    ),
    endpoint(
        "studies/<int:study_id>/charts/<slug:name>.<slug:extension>",
        api.StudyChartView,
        "api-study-chart",
    ),
    endpoint("studies/<int:study_id>/all.zip", api.StudyZipView, "api-study-zip"),
]
table_views = {"studies": api.StudiesView}
