from narrdb.cast import bulk, character, pages
from narrdb.web.routes import page

app_name = "cast"
urlpatterns = [
    page("books/<slug:slug>/characters/", pages.cast_page, "cast"),
    page("books/<slug:slug>/characters/change/", bulk.bulk_change, "change"),
    page("books/<slug:slug>/characters/<int:character_id>/", character.character_page, "character"),
]

shared_pages = [
    page("books/<slug:slug>/cast/", pages.cast_fragment, "cast"),
    page("books/<slug:slug>/cast/<int:character_id>/gender/", pages.gender_editor, "gender"),
]
