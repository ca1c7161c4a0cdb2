from narrdb.review import pages
from narrdb.web.routes import page

app_name = "review"
urlpatterns = [
    page("books/<slug:slug>/review/", pages.review, "review"),
    page("books/<slug:slug>/review/card/", pages.card, "card"),
    page("books/<slug:slug>/review/cast/", pages.cast, "cast"),
    page("books/<slug:slug>/review/save/", pages.save, "save"),
]
