from django.urls import path

from narrdb.history import pages
from narrdb.web.rendering import for_staff

app_name = "history"
urlpatterns = [
    path("books/<slug:slug>/history/", for_staff(pages.history), name="history"),
    path("books/<slug:slug>/history/<int:edit_id>/undo/", for_staff(pages.undo_edit), name="undo"),
]
