from django.urls import path

from narrdb.emotion import pages
from narrdb.web.rendering import for_staff

app_name = "emotion"
urlpatterns = [
    path("books/<slug:slug>/emotion/", for_staff(pages.emotion), name="emotion"),
    path("lexicons/", for_staff(pages.lexicons), name="lexicons"),
]
