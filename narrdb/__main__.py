"""`python -m narrdb` is the same program as the `narrdb` command."""

from narrdb.cli import main

main()
