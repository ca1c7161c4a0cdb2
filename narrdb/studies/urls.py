from django.urls import path

from narrdb.studies import pages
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
