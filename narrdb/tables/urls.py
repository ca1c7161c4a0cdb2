from narrdb.tables import api
from narrdb.web.routes import endpoint

api_routes = [
    endpoint("export/<slug:table>.<slug:extension>", api.ExportView, "api-export"),
    endpoint("bundle.zip", api.BundleView, "api-bundle"),
]
