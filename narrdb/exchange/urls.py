from django.urls import include, path

from narrdb.exchange import pages
from narrdb.web.rendering import for_staff

app_name = "exchange"
_book = [
    path("", for_staff(pages.exchange), name="exchange"),
    path("labels/", for_staff(pages.upload_labels), name="import_labels"),
    path("cast/", for_staff(pages.upload_cast), name="import_cast"),
    path("carry/", for_staff(pages.carry), name="carry"),
    path("pdnc/", for_staff(pages.upload_pdnc), name="import_pdnc"),
    path("labels.csv", for_staff(pages.download_labels), name="labels"),
    path(
        "characters.csv", for_staff(pages.download_table), {"name": "characters"}, name="characters"
    ),
    path(
        "quotations.csv", for_staff(pages.download_table), {"name": "quotations"}, name="quotations"
    ),
    path("booknlp.zip", for_staff(pages.download_booknlp), name="booknlp"),
    path("unplaced/<slug:old>.csv", for_staff(pages.download_unplaced), name="unplaced"),
]
urlpatterns = [path("books/<slug:slug>/exchange/", include(_book))]
