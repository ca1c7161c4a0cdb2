from narrdb.search import api, pages
from narrdb.web.routes import endpoint, page

shared_pages = [page("search/", pages.search_page, "search")]
api_routes = [endpoint("search/", api.SearchView, "api-search")]
