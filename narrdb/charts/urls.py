from django.urls import path

from narrdb.charts import pages

shared_pages = [path("charts.js", pages.script, name="chart_script")]
