from narrdb.web import autocomplete
from narrdb.web.routes import page

shared_pages = [page("suggestions/", autocomplete.suggestions, "suggestions")]
