from django.urls import path

from narrdb.web import autocomplete
from narrdb.web.rendering import for_staff

shared_pages = [path("suggestions/", for_staff(autocomplete.suggestions), name="suggestions")]
