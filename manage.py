#!/usr/bin/env python
"""The same program as the `narrdb` command."""

from narrdb.cli import main

if __name__ == "__main__":
    main()
