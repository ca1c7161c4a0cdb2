"""The charts that features share, and how a chart is shown on a page or saved for print.

Altair is slow to import, so pages import `plots` and `layers` inside the functions that draw.
Give Altair's channels their options as arguments: chained setters, as in `alt.Y(...).axis(...)`,
share state between threads, and mix up the charts of concurrent requests.
"""
