from narrdb.history import api, pages
from narrdb.web.routes import endpoint, page

app_name = "history"
urlpatterns = [
    page("books/<slug:slug>/history/", pages.history, "history"),
    page("books/<slug:slug>/history/<int:edit_id>/undo/", pages.undo_edit, "undo"),
]

api_routes = [
    endpoint("edits/", api.EditsView, "api-edits"),
    endpoint("edits/<int:edit_id>/undo/", api.UndoView, "api-undo"),
]
table_views = {"labels": api.LabelsView}
