from django.urls import path

from narrdb.search import api, pages
from narrdb.web.rendering import for_staff

shared_pages = [path("search/", for_staff(pages.search_page), name="search")]
api_routes = [path("search/", api.SearchView.as_view(), name="api-search")]
