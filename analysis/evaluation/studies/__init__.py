"""The false positives, coverage and power of the studies' tests, on corpora with a known truth."""
