"""Readers of the public corpora used for training and evaluation."""
