from django.urls import path

from narrdb.history import api, pages
from narrdb.web.rendering import for_staff

app_name = "history"
urlpatterns = [
    path("books/<slug:slug>/history/", for_staff(pages.history), name="history"),
    path("books/<slug:slug>/history/<int:edit_id>/undo/", for_staff(pages.undo_edit), name="undo"),
]

api_routes = [
    path("edits/", api.EditsView.as_view(), name="api-edits"),
    path("edits/<int:edit_id>/undo/", api.UndoView.as_view(), name="api-undo"),
]
table_views = {"labels": api.LabelsView}
