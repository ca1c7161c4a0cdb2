from django.urls import path

from narrdb.pages.rendering import for_staff
from narrdb.pages.studies import asking, result

app_name = "studies"
urlpatterns = [
    path("studies/", for_staff(asking.studies), name="list"),
    path("studies/new/<slug:name>/", for_staff(asking.new), name="new"),
    path("studies/<int:study_id>/", for_staff(result.study), name="study"),
    path("studies/<int:study_id>/<slug:name>.json", for_staff(result.chart), name="chart"),
    path("studies/<int:study_id>/staleness/", for_staff(result.staleness), name="staleness"),
    path("studies/<int:study_id>/rerun/", for_staff(result.rerun), name="rerun"),
    path("studies/<int:study_id>/delete/", for_staff(result.delete), name="delete"),
]
