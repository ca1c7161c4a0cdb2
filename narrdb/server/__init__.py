"""The web server and the cluster of workers that `narrdb serve` and `narrdb worker` run."""
