"""`python -m narrdb`, which is how `serve` starts its child processes."""

from narrdb.cli import main

main()
