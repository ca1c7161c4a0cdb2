from django.urls import URLPattern, path

from narrdb.reader import changes, editors, reading
from narrdb.web.rendering import for_staff

_VIEWS = {
    "turn-editor": editors.turn_editor,
    "mention-editor": editors.mention_editor,
    "speaker": changes.saving(changes.speaker),
    "mention": changes.saving(changes.mention),
    "gender": changes.saving(changes.gender),
    "add": changes.saving(changes.add),
    "move": changes.saving(changes.move),
    "remove": changes.saving(changes.remove),
    "split": changes.saving(changes.split),
}
_READ = "books/<slug:slug>/read/"

app_name = "reader"
urlpatterns: list[URLPattern] = [
    path(_READ, for_staff(reading.read), name="read"),
    path(f"{_READ}undo/<int:edit_id>/", for_staff(changes.take_back), name="undo"),
    *(path(f"{_READ}{name}/", for_staff(view), name=name) for name, view in _VIEWS.items()),
]
