from django.urls import path

from narrdb.emotion import api, pages
from narrdb.web.rendering import for_staff

app_name = "emotion"
urlpatterns = [
    path("books/<slug:slug>/emotion/", for_staff(pages.emotion), name="emotion"),
    path("lexicons/", for_staff(pages.lexicons), name="lexicons"),
]

api_routes = [path("lexicons/<str:name>/", api.LexiconView.as_view(), name="api-lexicon")]
table_views = {"lexicons": api.LexiconsView}
