from narrdb.emotion import api, pages
from narrdb.web.routes import endpoint, page

app_name = "emotion"
urlpatterns = [
    page("books/<slug:slug>/emotion/", pages.emotion, "emotion"),
    page("lexicons/", pages.lexicons, "lexicons"),
]

api_routes = [endpoint("lexicons/<str:name>/", api.LexiconView, "api-lexicon")]
table_views = {"lexicons": api.LexiconsView}
