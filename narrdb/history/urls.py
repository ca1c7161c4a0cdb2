from django.urls import path

from narrdb.history import edits
from narrdb.web.rendering import for_staff

app_name = "history"
urlpatterns = [
    path("books/<slug:slug>/history/", for_staff(edits.history), name="history"),
    path("books/<slug:slug>/history/<int:edit_id>/undo/", for_staff(edits.undo_edit), name="undo"),
]
