"""The web server that `narrdb serve` runs."""
