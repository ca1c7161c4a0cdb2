from django.urls import include, path

from narrdb.exchange import downloads, imports
from narrdb.web.rendering import for_staff

app_name = "exchange"
_book = [
    path("", for_staff(imports.exchange), name="exchange"),
    path("labels/", for_staff(imports.labels), name="import_labels"),
    path("cast/", for_staff(imports.cast), name="import_cast"),
    path("carry/", for_staff(imports.carry), name="carry"),
    path("pdnc/", for_staff(imports.pdnc), name="import_pdnc"),
    path("labels.csv", for_staff(downloads.labels), name="labels"),
    path("characters.csv", for_staff(downloads.table), {"name": "characters"}, name="characters"),
    path("quotations.csv", for_staff(downloads.table), {"name": "quotations"}, name="quotations"),
    path("booknlp.zip", for_staff(downloads.booknlp), name="booknlp"),
    path("unplaced/<slug:old>.csv", for_staff(downloads.unplaced), name="unplaced"),
]
urlpatterns = [path("books/<slug:slug>/exchange/", include(_book))]
