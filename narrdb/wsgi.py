"""The WSGI application, for `narrdb serve` or any other server."""

import os

from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "narrdb.settings"

application = get_wsgi_application()
